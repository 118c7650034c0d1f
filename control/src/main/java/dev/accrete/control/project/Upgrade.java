package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.text.StoredFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one change that replaces the files which an earlier release generated for these tables with this release's. */
public record Upgrade(List<ProjectTable> tables) {
    private static final Logger LOG = LoggerFactory.getLogger(Upgrade.class);

    /** The project's outdated tables. Only their contracts are read, so this is cheap once a project is upgraded. */
    public static Upgrade of(Project project) {
        List<ProjectTable> outdated = new ArrayList<>();
        for (String contract : project.contractFiles()) {
            String folder = "generated" + contract.substring(contract.indexOf('/'), contract.lastIndexOf('/'));
            int version = GeneratedFolder.version(project.root(), folder);
            StoredFormat.GENERATED_FILES.requireKnown(version, folder);
            if (version < StoredFormat.GENERATED_FILES.version()) {
                try {
                    outdated.add(project.table(contract));
                } catch (AccreteException e) {
                    LOG.debug("{} is left out of the upgrade; the table's status says why", contract, e);
                }
            }
        }
        return new Upgrade(outdated.stream().filter(ProjectTable::isOutdated).toList());
    }

    /** The files to write, or to delete where there is no text. */
    public Map<String, @Nullable String> files(Project project) {
        Map<String, @Nullable String> files = new TreeMap<>();
        for (ProjectTable table : tables) {
            files.putAll(project.stale(Map.of(), table.generatedFolder()));
            files.putAll(table.regenerated().generatedFiles());
        }
        return files;
    }

    public String title() {
        return "Upgrade the generated files of "
                + (tables.size() == 1 ? tables.get(0).config().label() : tables.size() + " tables");
    }

    public String description() {
        return "An earlier release of Accrete generated these files, and this one has version "
                + StoredFormat.GENERATED_FILES.version()
                + " of the generator.\nNo contract or setting changes, and no table is rebuilt.";
    }
}
