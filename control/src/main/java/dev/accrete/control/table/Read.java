package dev.accrete.control.table;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.status.State;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.state.ReadPurpose;
import dev.accrete.core.text.Names;
import dev.accrete.core.text.Span;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.CaptureRequests.CaughtUp;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.Lake;
import dev.accrete.lake.StagingTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A read of the source into a staging table, a round of key ranges at each step, and then the wait for its log. */
record Read(Situation now, TableName staging, State state, List<String> shards) {
    /** Of every shard. */
    Read(Situation now, TableName staging, State state) {
        this(now, staging, state, List.of());
    }

    private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(5);

    /** Goes on with the read that is there if it is still of use, and else starts one. */
    ReadPurpose begin(Predicate<ReadPurpose> usable, ReadPurpose fresh) {
        Lake lake = now.services().lake();
        return lake.find(staging)
                .flatMap(table -> new StagingTable(table).purpose())
                .filter(usable)
                .orElseGet(() -> {
                    end();
                    StagingTable.create(lake, staging, fresh);
                    return fresh;
                });
    }

    /**
     * Begins a read that the log will be applied over. It is of use for as long as every event since flows and is in
     * the CDC table as the code needs it.
     *
     * @return where that log starts; empty if this journal is too old to say
     */
    Optional<Position> beginForward(String name, ProjectTable code) {
        Position unusable = now.cdc().gap().max(now.cdc().retyped());
        if (unusable.isAfter(now.mark().position())) {
            now.memory().pinned = null;
            return Optional.empty();
        }
        long last = now.log().nextNumber() - 1;
        String identity = name + " "
                + Names.digest(
                        code.files().files().get("capture.yaml")
                                + now.layout(code).maskKeyId(),
                        8);
        ReadPurpose purpose = begin(
                old -> old.name().equals(identity)
                        // A server that has failed may have shown the read transactions which its successor never got.
                        && old.from().epoch() == now.mark().position().epoch()
                        && !unusable.isAfter(old.from())
                        && now.log().events().stream()
                                .filter(event -> event.start().isAfter(old.from()) || event.number() > old.event())
                                .allMatch(event -> now.flows(event) && now.publishedFor(code, event)),
                new ReadPurpose(identity, now.mark().position(), last));
        return Optional.of(purpose.from());
    }

    MergeRequests.Staged forward(ProjectTable code, Position from) {
        return new MergeRequests.Staged(
                staging,
                now.changes(code, from, now.mark().position()),
                code.files().publish());
    }

    /** Empty once every row is read and the CDC table has the log up to a mark after that. */
    Optional<Step> advance(ProjectTable code, String activity) {
        Memory memory = now.memory();
        ReadProgress before = progress();
        if (!before.done()) {
            memory.pinned = null;
            return Optional.of(now.longJob(state, () -> round(code, before, activity)));
        }
        // The catalog is compared too, in case the table changed under the read without a word in the log.
        CompletableFuture<CaughtUp> end = memory.readEnds.computeIfAbsent(
                staging, name -> now.source().catchUp(List.of(now.table().id().name())));
        if (end.isDone()
                && (end.isCompletedExceptionally() || !end.join().unreadable().isEmpty())) {
            memory.readEnds.remove(staging);
            CaptureRequests.Unreadable problem = Threads.join(end).unreadable().get(0);
            throw AccreteException.broken(problem.message(), problem.help());
        }
        if (!end.isDone() || now.mark().serial() < end.join().serial()) {
            memory.pinned = null;
            return Optional.of(Step.waiting(state, "waiting for the log to reach the end of the read"));
        }
        memory.pinned = now.journal();
        return now.awaitCdc(state);
    }

    private Step round(ProjectTable code, ReadProgress before, String activity) {
        SourceLink.Access access = now.source().access();
        Layout layout = now.layout(code);
        Instant start = Instant.now();
        ReadProgress after = now.spark()
                .call(new MergeRequests.Read(
                        staging,
                        access.servers(),
                        shards,
                        code.id().name(),
                        code.contract().shape(),
                        layout,
                        access.maskKey(),
                        code.files().read(),
                        now.project().settings().read()));
        String detail = String.format(Locale.ROOT, "%s: %,d rows", activity, after.rows());
        if (!after.done() && after.estimatedRows() > after.rows() && after.rows() > before.rows()) {
            Duration left = Duration.between(start, Instant.now())
                    .multipliedBy(after.estimatedRows() - after.rows())
                    .dividedBy(after.rows() - before.rows());
            detail += String.format(
                    Locale.ROOT, " of about %,d, about %s left", after.estimatedRows(), Span.roughly(left));
        }
        if (!after.done() && now.memory().reportedAt.plus(BETWEEN_REPORTS).isBefore(Instant.now())) {
            now.memory().reportedAt = Instant.now();
            now.say(detail);
        }
        return Step.again(state, detail);
    }

    /** Ends a read that the log cannot make whole, as when a row with a large value changed its key just as it was read. */
    boolean suffices(MergeRequests.Staged staged) {
        boolean enough = now.config().dialect().logsOldRows() || now.spark().call(new MergeRequests.Suffices(staged));
        if (!enough) {
            end();
        }
        return enough;
    }

    long rows() {
        return progress().rows();
    }

    private ReadProgress progress() {
        return new StagingTable(now.services().lake().load(staging)).progress();
    }

    void end() {
        now.memory().readEnds.remove(staging);
        now.services().lake().drop(staging);
    }
}
