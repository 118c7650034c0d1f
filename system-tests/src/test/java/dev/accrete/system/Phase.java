package dev.accrete.system;

import dev.accrete.core.schema.TableName;
import dev.accrete.lake.FirstLoad;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Where a table can be when a fault strikes. Each is known by the commit that it brings to the catalog. */
enum Phase {
    BOOTSTRAP,
    STREAMING,
    TRIAL,
    GIT_COMMIT,
    BASE_SCHEMA,
    CDC_SCHEMA,
    MERGE,
    BACKFILL,
    REONBOARDING,
    UPKEEP;

    /** Whether the source is being read, so that a later change is taken in by that read. */
    boolean reads() {
        return this == BOOTSTRAP || this == BACKFILL || this == REONBOARDING;
    }

    /** Recognises the phase's commit. A read, a trial and upkeep have two kinds, and {@code last} picks the later. */
    Predicate<RestCatalog.Commit> commit(TableName table, boolean last) {
        AtomicBoolean hasRead = new AtomicBoolean();
        return commit -> {
            boolean base = commit.table().equals(table);
            boolean cdc = commit.table().database().equals(table.database() + "_cdc");
            String own = commit.table().table();
            String operation = operation(commit);
            boolean columns = commit.before() != null
                    && commit.before().currentSchemaId() != commit.after().currentSchemaId();
            return switch (this) {
                case BOOTSTRAP, BACKFILL, REONBOARDING -> {
                    boolean range = (own.startsWith("read_") && !operation.isEmpty()) || (base && addsToLoad(commit));
                    hasRead.compareAndSet(false, range);
                    yield last ? hasRead.get() && base && !operation.isEmpty() : range;
                }
                case STREAMING -> cdc && operation.equals("append");
                case TRIAL -> own.startsWith("trial_") && (last ? columns : !operation.isEmpty());
                case GIT_COMMIT -> own.startsWith("trial_") && commit.after() == null;
                case BASE_SCHEMA -> base && columns;
                case CDC_SCHEMA -> cdc && columns;
                case MERGE -> base && operation.equals("overwrite");
                case UPKEEP -> (last ? cdc : base) && operation.equals("replace");
            };
        };
    }

    /** The operation of the snapshot that the commit adds, or empty if it adds none. */
    static String operation(RestCatalog.Commit commit) {
        return commit.after() == null
                        || commit.after().currentSnapshot() == null
                        || (commit.before() != null
                                && commit.before()
                                                .snapshot(commit.after()
                                                        .currentSnapshot()
                                                        .snapshotId())
                                        != null)
                ? ""
                : commit.after().currentSnapshot().operation();
    }

    private static boolean addsToLoad(RestCatalog.Commit commit) {
        return commit.before() != null
                && commit.after() != null
                && commit.before().ref(FirstLoad.BRANCH) != null
                && commit.after().ref(FirstLoad.BRANCH) != null
                && !commit.after().ref(FirstLoad.BRANCH).equals(commit.before().ref(FirstLoad.BRANCH));
    }
}
