package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.lake.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A project's files as text. */
public final class TextFiles {
    private static final long LARGEST = 3 << 20;

    private TextFiles() {}

    /** Reads a file without its byte order mark and with LF line ends. Empty if there is no such file. */
    public static Optional<String> read(Path root, String file) {
        return read(root, file, LARGEST);
    }

    static String plain(String text) {
        return (text.startsWith("\uFEFF") ? text.substring(1) : text)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }

    public static Optional<String> read(Path root, String file, long largest) {
        try {
            Path path = root.resolve(file);
            if (Files.size(path) > largest) {
                throw AccreteException.usage(
                        file + " is larger than " + (largest >> 20) + " MiB", "check that it is the right file");
            }
            String text = plain(Files.readString(path));
            if (text.indexOf(0) >= 0) {
                throw AccreteException.usage(
                        file + ":"
                                + text.substring(0, text.indexOf(0) + 1).lines().count() + " has a NUL byte",
                        "remove it. If the file is UTF-16, save it as UTF-8");
            }
            return Optional.of(text);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (CharacterCodingException e) {
            throw AccreteException.usage(file + " is not UTF-8 text", "save it as UTF-8");
        } catch (IOException e) {
            throw AccreteException.usage(
                    "cannot read " + file + ": " + e, "check that it is a file, and its permissions");
        }
    }

    /** Any file's content as {@link Repository#texts} gives it from a commit, so that the two can be compared. */
    public static String asCommitted(Path path) {
        try {
            return Files.isSymbolicLink(path)
                    ? Files.readSymbolicLink(path).toString()
                    : plain(new String(Files.readAllBytes(path), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw AccreteException.usage("cannot read " + path + ": " + e, "check its permissions");
        }
    }

    /** Writes atomically, so that a reader sees the old file or the new one, even after a power cut. */
    public static void write(Path path, String text, boolean secret) {
        try {
            Disk.createParents(path);
            Path draft = path.resolveSibling("." + path.getFileName() + ".new");
            Files.deleteIfExists(draft);
            Files.createFile(
                    draft,
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString(secret ? "rw-------" : "rw-rw-rw-")));
            Files.writeString(draft, text);
            Disk.flush(draft);
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
            Disk.flushName(path);
        } catch (IOException e) {
            throw AccreteException.broken(
                    "cannot write " + path + ": " + e, "check the folder's permissions, and that the disk has room");
        }
    }

    /** The files under a folder, by their paths from {@code root}. Hidden files, which editors leave, are skipped. */
    public static List<String> list(Path root, String folder) {
        return find(
                root,
                folder,
                Integer.MAX_VALUE,
                attributes -> attributes.isRegularFile() || attributes.isSymbolicLink());
    }

    /** The folders that are exactly this far below one. */
    static List<String> folders(Path root, String folder, int depth) {
        return find(root, folder, depth, BasicFileAttributes::isDirectory);
    }

    private static List<String> find(Path root, String folder, int depth, Predicate<BasicFileAttributes> wanted) {
        if (!Files.isDirectory(root.resolve(folder))) {
            return List.of();
        }
        List<Path> paths = new ArrayList<>();
        try {
            Files.walkFileTree(root.resolve(folder), Set.of(), depth, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path path, BasicFileAttributes attributes) {
                    if (wanted.test(attributes)) {
                        paths.add(path);
                    }
                    return FileVisitResult.CONTINUE;
                }

                /** A file that is being saved can vanish after its folder was listed, and is then skipped. */
                @Override
                public FileVisitResult visitFileFailed(Path path, IOException failure) throws IOException {
                    return failure instanceof NoSuchFileException
                            ? FileVisitResult.CONTINUE
                            : super.visitFileFailed(path, failure);
                }
            });
            return paths.stream()
                    .filter(path -> !path.getFileName().toString().startsWith("."))
                    .map(path -> root.relativize(path).toString())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
