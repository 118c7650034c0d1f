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

    /** Creates a folder and its missing parents, and writes out their names. */
    public static void createFolders(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createFolders(parent);
            Files.createDirectories(folder);
            flush(parent);
        }
    }
}
