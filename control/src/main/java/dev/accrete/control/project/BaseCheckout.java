package dev.accrete.control.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.AccreteException;
import dev.accrete.source.Folders;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.api.ResetCommand;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.diff.DiffEntry;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.eclipse.jgit.treewalk.FileTreeIterator;

/** A temporary checkout of the commit that a change starts from. It leaves no trace in the user's repository. */
public final class BaseCheckout implements AutoCloseable {
    /** A larger file is not searched for a finding's place. */
    private static final long LARGEST_SEARCHED = 4 << 20;

    private final Path root;
    private final Path folder;
    private final List<Difference> differences;

    /** A file that is new or edited, by its path from the user's folder. {@code before} is empty for a new one. */
    public record Difference(String name, String before, String now) {}

    private BaseCheckout(Path root, Path folder, List<Difference> differences) {
        this.root = root;
        this.folder = folder;
        this.differences = differences;
    }

    public static BaseCheckout of(Path workingFolder, String revision) {
        try (Repository repository = Repository.existing(workingFolder)) {
            return Repository.attempt(() -> {
                RevCommit base = repository.mergeBase(revision);
                Path root = Files.createTempDirectory("accrete-base-");
                try {
                    checkOut(repository, base, root);
                    Path folder = root.resolve(repository.prefix);
                    if (!Files.isDirectory(folder)) {
                        throw AccreteException.usage(
                                revision + " has no folder " + repository.prefix + " to run the command in",
                                "run the check in a folder that it has");
                    }
                    return new BaseCheckout(root, folder, differences(repository, base, root));
                } catch (IOException | GitAPIException | RuntimeException e) {
                    Folders.delete(root);
                    throw e;
                }
            });
        }
    }

    /** The checkout is a repository that borrows the user's objects, since builds often ask git for a version or a list of files. */
    private static void checkOut(Repository repository, RevCommit base, Path root) throws IOException, GitAPIException {
        Git.init().setDirectory(root.toFile()).call().close();
        Path common = repository.git.getCommonDirectory().toPath().toAbsolutePath();
        Files.writeString(root.resolve(".git/objects/info/alternates"), common.resolve("objects") + "\n");
        if (Files.exists(common.resolve("shallow"))) {
            Files.copy(common.resolve("shallow"), root.resolve(".git/shallow"));
        }
        try (Git copy = Git.open(root.toFile())) {
            copy.reset()
                    .setMode(ResetCommand.ResetType.HARD)
                    .setRef(base.name())
                    .call();
        }
    }

    private static List<Difference> differences(Repository repository, RevCommit base, Path root) throws IOException {
        Path tree = repository.git.getWorkTree().toPath();
        List<Difference> found = new ArrayList<>();
        try (DiffFormatter diff = new DiffFormatter(OutputStream.nullOutputStream());
                ObjectReader reader = repository.git.newObjectReader()) {
            diff.setRepository(repository.git);
            diff.setDetectRenames(false);
            for (DiffEntry entry : diff.scan(
                    new CanonicalTreeParser(null, reader, base.getTree()), new FileTreeIterator(repository.git))) {
                String path = entry.getNewPath();
                if (entry.getChangeType() != DiffEntry.ChangeType.DELETE) {
                    String before = text(root.resolve(path));
                    String now = text(tree.resolve(path));
                    if (!now.equals(before)) {
                        found.add(new Difference(
                                Path.of(repository.prefix)
                                        .relativize(Path.of(path))
                                        .toString(),
                                before,
                                now));
                    }
                }
            }
        }
        return found;
    }

    /** Empty for a file that is missing, too large or binary. */
    private static String text(Path file) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) || Files.size(file) > LARGEST_SEARCHED) {
            return "";
        }
        String text = new String(Files.readAllBytes(file), UTF_8);
        return text.contains("\0") ? "" : TextFiles.plain(text);
    }

    /** The same folder as the user's, at the base. */
    public Path folder() {
        return folder;
    }

    /** As they were when the checkout was made. */
    public List<Difference> differences() {
        return differences;
    }

    @Override
    public void close() {
        Folders.discard(root);
    }
}
