package dev.accrete.core.settings;

import com.fasterxml.jackson.annotation.JsonCreator;
import dev.accrete.core.text.Names;

/** What merges a batch of events into a base table. */
public enum MergeEngine {
    /** Iceberg's Java readers and writers for a small batch, and Spark for a large one. */
    AUTO,
    /** Iceberg's Java readers and writers for a batch of any size that fits in memory. */
    JAVA,
    SPARK;

    @JsonCreator
    public static MergeEngine parse(String label) {
        return Names.constant(MergeEngine.class, label);
    }
}
