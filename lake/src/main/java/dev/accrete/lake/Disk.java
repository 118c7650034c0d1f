package dev.accrete.lake;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes local files outlast a power cut. */
public final class Disk {
    private Disk() {}

    /** Writes out a file's content, or a folder's list of names. */
    public static void flush(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    /** Writes out the entry that names a file or a folder. */
    public static void flushName(Path path) throws IOException {
        flush(path.toAbsolutePath().resolveSibling("."));
    }

    /** Creates the folders above a path that are missing, and writes out their names. */
    public static void createParents(Path path) throws IOException {
        Path folder = path.toAbsolutePath().getParent();
        if (folder != null && !Files.isDirectory(folder)) {
            createParents(folder);
            Files.createDirectories(folder);
            flushName(folder);
        }
    }
}
