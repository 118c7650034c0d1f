package dev.accrete.core.transform;

import org.jspecify.annotations.Nullable;

/** What each table's generated Java class implements. Flink runs it on events, Spark on raw events and on reads. */
public interface Transform {
    /** The fingerprint of the events that it was generated for. */
    String schema();

    /** The row's values in the lake, in the order of the base table's columns. */
    @Nullable
    Object[] convert(SourceRow row);
}
