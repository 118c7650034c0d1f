package dev.accrete.plan.action;

import java.util.List;

/** The reads that a table can have at one time, so that a verification never disturbs another. */
public enum ReadKind {
    /** A first load, which writes the base table's own files. */
    LOAD,
    /** Into a staging table, for a rebuild, a backfill or a proof, and for a bootstrap that a first load cannot do. */
    READ,
    /** Into another staging table. */
    VERIFY;

    /** Those that have a staging table. */
    public static final List<ReadKind> STAGED = List.of(READ, VERIFY);
}
