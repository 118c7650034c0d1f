package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sole access to a project's files, among all of Accrete's processes. An edit is noted whole before it is made, so
 * whoever comes next finishes one that was cut short.
 */
public final class Workspace {
    /** A file lock does not keep out the other threads of its own process. */
    private static final Object IN_PROCESS = new Object();

    private static final String UNFINISHED = ".accrete/edit.json";

    /** An edit as it is noted on disk. The first notes had no version. */
    private record Note(
            int version,
            Map<String, @Nullable String> files,
            @Nullable String message) {}

    private final Path root;
    private final Path unfinished;

    private Workspace(Path root) {
        this.root = root;
        unfinished = root.resolve(UNFINISHED);
    }

    public static <T> T locked(Path root, Function<Workspace, T> work) {
        synchronized (IN_PROCESS) {
            try {
                Path state = Files.createDirectories(root.resolve(".accrete"));
                if (!Files.exists(state.resolve(".gitignore"))) {
                    Files.writeString(state.resolve(".gitignore"), "*\n");
                }
                try (FileChannel lock = FileChannel.open(
                        state.resolve("files.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                    lock.lock();
                    Workspace workspace = new Workspace(root);
                    workspace.recover();
                    return work.apply(workspace);
                }
            } catch (IOException e) {
                throw AccreteException.broken(
                        "cannot write in " + root + ": " + e,
                        "check the folder's permissions, and that the disk has room");
            }
        }
    }

    public Project project() {
        return Project.open(root);
    }

    /** Returns the id of the commit, if there was anything to commit. */
    public Optional<String> apply(Edit edit) {
        TextFiles.write(
                unfinished,
                Json.write(new Note(StoredFormat.UNFINISHED_EDIT.version(), edit.files(), edit.message())),
                false);
        return finish(edit);
    }

    private void recover() throws IOException {
        if (Files.exists(unfinished)) {
            String text = Files.readString(unfinished);
            StoredFormat.UNFINISHED_EDIT.requireKnownIn(text, UNFINISHED);
            Note note = Json.read(text, Note.class);
            try (Repository repository = Repository.open(root)) {
                repository.removeLocksSince(
                        Files.getLastModifiedTime(unfinished).toInstant());
            }
            finish(new Edit(note.files, note.message));
        }
    }

    private Optional<String> finish(Edit edit) {
        try {
            for (Map.Entry<String, @Nullable String> file : edit.files().entrySet()) {
                if (file.getValue() != null) {
                    TextFiles.write(root.resolve(file.getKey()), file.getValue(), false);
                } else {
                    delete(root.resolve(file.getKey()));
                }
            }
            Optional<String> commit = Optional.empty();
            if (edit.message() != null) {
                try (Repository repository = Repository.open(root)) {
                    commit = repository.commit(edit.files(), edit.message());
                }
            }
            Files.delete(unfinished);
            return commit;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Deletes a file, and the folders that are then empty. */
    private void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
        Path folder = file.getParent();
        while (folder != null
                && !folder.equals(root)
                && (!Files.exists(folder) || folder.toFile().delete())) {
            folder = folder.getParent();
        }
    }
}
