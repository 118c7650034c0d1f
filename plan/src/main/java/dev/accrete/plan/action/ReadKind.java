package dev.accrete.plan.action;

/** The two staging tables that a table can have, so that a verification never disturbs another read. */
public enum ReadKind {
    /** For a bootstrap, a rebuild, a backfill or a proof. */
    READ,
    VERIFY
}
