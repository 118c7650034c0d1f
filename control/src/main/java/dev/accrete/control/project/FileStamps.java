package dev.accrete.control.project;

import dev.accrete.core.generate.ProjectTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The time and the length of each file that the controller reads, which change whenever the file does. */
public record FileStamps(NavigableMap<String, String> files) {
    public static FileStamps of(Path root) {
        NavigableMap<String, String> files = new TreeMap<>();
        Stream.of(
                        List.of(Project.SETTINGS, Secrets.FILE),
                        TextFiles.list(root, "tables"),
                        TextFiles.list(root, "generated"))
                .flatMap(List::stream)
                .forEach(file -> files.put(file, stamp(root.resolve(file))));
        return new FileStamps(files);
    }

    /** Empty for a file that is not there. */
    private static String stamp(Path file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return attributes.lastModifiedTime().toMillis() + " " + attributes.size();
        } catch (IOException gone) {
            return "";
        }
    }

    /** Whether the project's settings and all of this table's files have the same stamps in both. */
    public boolean agreesOn(ProjectTable table, FileStamps other) {
        return Stream.of(Project.SETTINGS, Project.tableFile(table.id(), ""), table.generatedFolder() + "/")
                .allMatch(prefix -> under(prefix).equals(other.under(prefix)));
    }

    private Map<String, String> under(String prefix) {
        return files.subMap(prefix, prefix + Character.MAX_VALUE);
    }
}
