package dev.accrete.lake;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Iceberg files on this machine's disk. Hadoop's would start several chmod processes for each commit. */
public final class LocalFileIO implements SupportsPrefixOperations {
    public static final String SCHEME = "file://";
    private static final long serialVersionUID = 1L;

    @Override
    public InputFile newInputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public void deleteFile(String location) {
        try {
            Files.deleteIfExists(file(location).toPath());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
        try (Stream<Path> files = Files.walk(file(prefix).toPath())) {
            return files.map(Path::toFile)
                    .filter(File::isFile)
                    .map(file -> new FileInfo(SCHEME + file, file.length(), file.lastModified()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void deletePrefix(String prefix) {
        listPrefix(prefix).forEach(file -> deleteFile(file.location()));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private static File file(String location) {
        return new File(location.startsWith(SCHEME) ? location.substring(SCHEME.length()) : location);
    }

    /** Wraps Iceberg's local files, whose locations would lose the file: scheme that other readers need. */
    private record LocalFile(String location) implements InputFile, OutputFile {
        @Override
        public long getLength() {
            return file(location).length();
        }

        @Override
        public SeekableInputStream newStream() {
            return org.apache.iceberg.Files.localInput(file(location)).newStream();
        }

        @Override
        public boolean exists() {
            return file(location).exists();
        }

        @Override
        public PositionOutputStream create() {
            return new Flushed(output().create(), file(location).toPath());
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            return new Flushed(output().createOrOverwrite(), file(location).toPath());
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }

        private OutputFile output() {
            try {
                Disk.createParents(file(location).toPath());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return org.apache.iceberg.Files.localOutput(file(location));
        }
    }

    /** A file is on the disk once it is closed, which is before any commit names it. */
    private static final class Flushed extends PositionOutputStream {
        private final PositionOutputStream out;
        private final Path path;
        private boolean closed;

        Flushed(PositionOutputStream out, Path path) {
            this.out = out;
            this.path = path;
        }

        @Override
        public long getPos() throws IOException {
            return out.getPos();
        }

        @Override
        public void write(int value) throws IOException {
            out.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            if (!closed) {
                closed = true;
                out.close();
                Disk.flush(path);
                Disk.flushName(path);
            }
        }
    }
}
