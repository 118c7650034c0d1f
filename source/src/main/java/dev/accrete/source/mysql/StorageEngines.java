package dev.accrete.source.mysql;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells the storage engines whose every change of rows is in the binary log, under the table's own name, from the rest. */
public final class StorageEngines {
    /** What is written through a MERGE table is logged under its name, and not under those of the tables in it. */
    public static final String INSIDE_MERGE = "MyISAM inside a MERGE table";

    private static final Set<String> LOGGED = Set.of("INNODB", "INNOBASE", "MYISAM", "ARIA", "ROCKSDB");

    private StorageEngines() {}

    /** The engine's usual name, or null if its log can be relied on. */
    public static @Nullable String unlogged(String engine) {
        String name = engine.toUpperCase(Locale.ROOT);
        return switch (name) {
            case "MRG_MYISAM" -> "MERGE";
            case "HEAP" -> "MEMORY";
            default -> LOGGED.contains(name) ? null : name;
        };
    }
}
