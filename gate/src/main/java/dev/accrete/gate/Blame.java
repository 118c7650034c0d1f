package dev.accrete.gate;

import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.schema.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the changed file that a finding comes from. The server's log does not tell, so it goes by the names in them. */
final class Blame {
    /** Stands in a finding for a file that cannot be told. */
    static final String UNKNOWN = "--run";

    private final List<ChangedFile> files;
    private final List<ChangedFile> migrations;
    private final Map<String, Waivers> waivers = new TreeMap<>();

    Blame(List<ChangedFile> changed) {
        files = changed.stream()
                .filter(file -> UnreadFiles.mayBeMigration(file.name()))
                .sorted(Comparator.comparing(ChangedFile::name, Migrations::compare))
                .toList();
        migrations = files.stream().filter(ChangedFile::looksLikeMigration).toList();
        migrations.forEach(this::waivers);
    }

    List<ChangedFile> migrations() {
        return migrations;
    }

    /** @param earlier how many changes to the same column came before, which chooses among files that fit equally well */
    Scope.Place of(TableName table, @Nullable String column, int earlier) {
        TreeMap<Integer, List<ChangedFile>> byFit = files.stream()
                .filter(file -> file.namesTable(table) || file.names(column) || migrations.equals(List.of(file)))
                .collect(Collectors.groupingBy(file -> fit(file, table, column), TreeMap::new, Collectors.toList()));
        if (byFit.isEmpty()) {
            return new Scope.Place(UNKNOWN, 1, new Waivers(UNKNOWN, List.of()));
        }
        List<ChangedFile> best = byFit.lastEntry().getValue();
        ChangedFile file = best.get(Math.min(earlier, best.size() - 1));
        return new Scope.Place(file.name(), file.lineOf(table, column), waivers(file));
    }

    /** A model or a dump of the schema has the same names as the migration, so the path counts most. */
    private static int fit(ChangedFile file, TableName table, @Nullable String column) {
        return (file.looksLikeMigration() ? 8 : 0)
                + (file.names(column) ? 4 : 0)
                + (file.namesTable(table) ? 2 : 0)
                + (file.isNew() ? 1 : 0);
    }

    private Waivers waivers(ChangedFile file) {
        return waivers.computeIfAbsent(file.name(), name -> new Waivers(name, file.comments()));
    }

    /** The waivers that are malformed or unused. Call it once every finding has its place. */
    List<CheckFinding> faults(boolean hasProject) {
        return waivers.values().stream()
                .flatMap(ofFile -> ofFile.faults(hasProject).stream())
                .toList();
    }
}
