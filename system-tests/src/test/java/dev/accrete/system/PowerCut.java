package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Ends processes at one moment, and takes from their files what only the page cache has. On ext4 and XFS that is what has
 * no place on the disk yet, which filefrag shows.
 */
final class PowerCut {
    private static final Pattern FILE = Pattern.compile("File size of (.*) is \\d+ \\(.*");
    private static final Pattern UNWRITTEN = Pattern.compile(" *\\d+: +(\\d+)\\.\\..*delalloc.*");

    private PowerCut() {}

    static void strike(Supplier<List<ProcessHandle>> processes, Path... folders) {
        Path witness = folders[0].resolve("unflushed.tmp");
        try {
            end(processes);
            Files.writeString(witness, "This is never flushed.");
            for (Path folder : folders) {
                cutBack(folder);
            }
            assertThat(witness)
                    .as("a file that the cut must empty, on ext4 or XFS")
                    .isEmptyFile();
            Files.delete(witness);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void end(Supplier<List<ProcessHandle>> processes) {
        List<ProcessHandle> frozen = Freezer.freeze(processes);
        frozen.forEach(ProcessHandle::destroyForcibly);
        Accrete.awaitEnd(frozen);
    }

    private static void cutBack(Path folder) throws IOException {
        String extents = Accrete.execute(
                        folder, List.of("find", ".", "-type", "f", "-exec", "filefrag", "-v", "-b1024", "{}", "+"))
                .out();
        Path file = folder;
        for (String line : extents.lines().toList()) {
            Matcher name = FILE.matcher(line);
            Matcher unwritten = UNWRITTEN.matcher(line);
            if (name.matches()) {
                file = folder.resolve(name.group(1));
            } else if (unwritten.matches()) {
                shorten(file, 1024 * Long.parseLong(unwritten.group(1)));
            }
        }
    }

    static void shorten(Path file, long length) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.setLength(Math.min(length, open.length()));
        }
    }
}
