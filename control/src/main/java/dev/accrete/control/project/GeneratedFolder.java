package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.EarlierRelease;
import dev.accrete.core.generate.Manifest;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.text.StoredFormat;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's generated folder, on disk and in git's history. */
record GeneratedFolder(Path root, TableId table) {
    private static final Logger LOG = LoggerFactory.getLogger(GeneratedFolder.class);

    /**
     * Gives the table the files on disk if an earlier release generated them, and refuses those of a later release.
     * Anything else is left for {@link Project#checkGenerated} to compare with the generator's files.
     */
    ProjectTable load(ProjectTable generated) {
        int version = version(root, path());
        StoredFormat.GENERATED_FILES.requireKnown(version, path() + "/" + Manifest.FILE);
        if (version == StoredFormat.GENERATED_FILES.version()) {
            return generated;
        }
        try {
            Map<String, String> found = onDisk();
            return EarlierRelease.generated(found, generated.folderContent(), this::wasGeneratedInGit)
                    ? generated.running(found)
                    : generated;
        } catch (AccreteException e) {
            // Commands that only need the table's name must still work; the others meet this error again.
            LOG.debug("{} is not an earlier release's output", path(), e);
            return generated;
        }
    }

    /** The generator's version in the manifest of a folder; zero if there is none to read. */
    static int version(Path root, String folder) {
        try {
            return Manifest.version(
                    TextFiles.read(root, folder + "/" + Manifest.FILE).orElse(""));
        } catch (AccreteException e) {
            LOG.debug("{} has a manifest that is not text, which `generate` replaces", folder, e);
            return 0;
        }
    }

    Map<String, String> onDisk() {
        Map<String, String> files = new TreeMap<>();
        for (String file : TextFiles.list(root, path())) {
            files.put(name(file), TextFiles.read(root, file).orElse(""));
        }
        return files;
    }

    /**
     * Whether a commit gave the file the text that it has now, and also changed the table's contract or the settings in
     * its generated files. The generator has no other reason to change a file, so any other change was made by hand.
     */
    boolean wasGeneratedInGit(String name) {
        String file = path() + "/" + name;
        String contract = Project.tableFile(table, Project.CONTRACT);
        var text = TextFiles.read(root, file);
        try (Repository repository = Repository.existing(root)) {
            return repository
                    .commitsChanging(file)
                    .filter(commit ->
                            repository.read(commit, file).map(TextFiles::plain).equals(text))
                    .anyMatch(commit -> !repository.has(commit + "^")
                            || !repository.read(commit, contract).equals(repository.read(commit + "^", contract))
                            || !EarlierRelease.haveSameSettings(
                                    Manifest.removeFrom(inCommit(repository, commit)),
                                    Manifest.removeFrom(inCommit(repository, commit + "^"))));
        }
    }

    private Map<String, String> inCommit(Repository repository, String commit) {
        Map<String, String> files = new TreeMap<>();
        repository.textsAt(commit, path(), file -> true).forEach((file, text) -> files.put(name(file), text));
        return files;
    }

    private String path() {
        return "generated/" + table.folder();
    }

    private String name(String file) {
        return file.substring(path().length() + 1);
    }
}
