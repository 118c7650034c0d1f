package dev.accrete.control.table;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.Position;
import dev.accrete.core.generate.GeneratedFiles;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.CaptureRequests.CaughtUp;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a table's steps pass on to each other. All of it can be lost: it only saves doing things twice. */
final class Memory {
    /** The journal that the table is working through. Kept until it is done, or a busy table would never catch up. */
    @Nullable
    Journal pinned;

    /** By staging table: capture's word that the log has come past the end of that read. */
    final Map<TableName, CompletableFuture<CaughtUp>> readEnds = new HashMap<>();

    final Meter meter = new Meter();

    @Nullable
    GeneratedFiles tried;

    @Nullable
    Contract proposed;

    @Nullable
    Instant awaitingCdcSince;

    long nullsProvenAt;
    long swapProvenAt;
    int onboardingStage;
    Instant reportedAt = Instant.EPOCH;

    /** Whether the base table equals the source as of any mark, as long as no row comes after this. */
    @Nullable
    Position evenThrough;

    // For the audit trail.
    final Map<Long, Instant> noticed = new HashMap<>();

    @Nullable
    Instant triedAt;

    @Nullable
    Instant committedAt;

    @Nullable
    String commit;
}
