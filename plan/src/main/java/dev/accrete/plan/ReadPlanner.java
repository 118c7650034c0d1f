package dev.accrete.plan;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.state.ReadPurpose;
import dev.accrete.core.text.Names;
import dev.accrete.core.text.Span;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.action.StagedRows;
import dev.accrete.plan.facts.ReadFacts;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Plans a read of the source: some ranges of keys at each step, and then the wait for the log of
 * that time. Each method that returns a plan is empty once its part is done. No {@code shards} means all.
 */
record ReadPlanner(TableFacts facts, ReadKind kind, State state, List<String> shards) {
    /** Starts a read, unless the one that is there is still of use. */
    Optional<Plan> begin(Predicate<ReadPurpose> usable, ReadPurpose fresh) {
        return facts.read(kind)
                        .filter(this::hasUsablePin)
                        .map(ReadFacts::purpose)
                        .filter(usable)
                        .isPresent()
                ? Optional.empty()
                : Optional.of(Plan.of(new Action.BeginRead(kind, fresh), state, "starting to read"));
    }

    /** A place in another server's log means nothing. After a cascade, the read can serve only as the state at its own place. */
    private boolean hasUsablePin(ReadFacts read) {
        ReadProgress.Pin pin = read.progress().pin();
        if (pin == null) {
            return true;
        }
        return pin.at().epoch() == facts.mark().position().epoch()
                && (!facts.hasCascadeAfter(pin.at())
                        || (kind == ReadKind.READ
                                && !(facts.isBootstrapped()
                                        && facts.watermark().reached().isAfter(pin.at()))
                                && facts.log().events().stream()
                                        .noneMatch(event -> event.end().isAfter(pin.at()))));
    }

    /**
     * Reads the whole table, to be brought to the mark by {@link #atMark}. Such a read is of use for as long as every
     * event since it began flows, and is in the CDC table as the code needs it.
     */
    Optional<Plan> whole(String name, ProjectTable code, String activity) {
        Position mark = facts.mark().position();
        Position unusable = facts.cdc().gap().max(facts.cdc().retyped());
        if (unusable.isAfter(mark)) {
            return Optional.of(Plan.of(new Action.AwaitCapture(), state, "starting to read"));
        }
        String identity = name + " "
                + Names.digest(
                        code.files().files().get("capture.yaml")
                                + facts.layout(code).maskKeyId(),
                        8)
                + (facts.needsPinnedRead(code) ? " pinned" : "");
        Predicate<ReadPurpose> usable = old -> old.name().equals(identity)
                && !isInsufficient()
                // A server that has failed may have shown the read transactions which its successor never got.
                && old.from().epoch() == mark.epoch()
                && !unusable.isAfter(old.from())
                && facts.log().events().stream()
                        .filter(event -> event.start().isAfter(old.from()) || event.number() > old.event())
                        .allMatch(
                                event -> facts.flows(event) && facts.publishedFor(code, event) && !isBeforePin(event));
        return begin(usable, new ReadPurpose(identity, mark, facts.endOfLog().event()))
                .or(() -> finish(code, activity))
                .or(() -> kind == ReadKind.LOAD ? Optional.empty() : check(atMark(code)));
    }

    /** No event from before a read's own place is applied to it, so it would lack the values of a column that came just before. */
    private boolean isBeforePin(SchemaEvent event) {
        ReadProgress.Pin pin = read().progress().pin();
        return pin != null && pin.at().isAfter(event.start());
    }

    /** A {@link #whole} read with the log applied over it, up to its {@link #end}. */
    StagedRows atMark(ProjectTable code) {
        return new StagedRows(kind, new LogRange(code, read().purpose().from(), end().position()), true, null);
    }

    /** How far the log can bring a whole read: to the mark, unless a cascade has come since the read. */
    Watermark end() {
        ReadProgress.Pin pin = read().progress().pin();
        return pin != null && facts.hasCascadeAfter(pin.at())
                ? new Watermark(pin.at(), facts.endOfLog().event(), pin.time(), null)
                : facts.endOfLog();
    }

    /** Empty once every row is read, and the CDC table has the log up to a mark after that. */
    Optional<Plan> finish(ProjectTable code, String activity) {
        ReadFacts read = read();
        if (read.progress().done()) {
            return awaitLog(read.id()).or(() -> IngestPlanner.awaitEvents(facts, state));
        }
        Plan ranges =
                Plan.of(new Action.ReadRanges(kind, code, shards), state, activity + ": " + howFar(read.progress()));
        // A key that the code cannot hold may be of a wider type, which the journal has yet to bring.
        return Holds.rejection(facts, ranges.action())
                .flatMap(why -> awaitLog(read.id()))
                .or(() -> Optional.of(Holds.unlessKeyRejected(facts, ranges)));
    }

    /** Empty once the journal has all that the source did before the read with this id came this far. */
    Optional<Plan> awaitLog(long id) {
        String waiting = "waiting for the log to reach the end of the read";

        Optional<Result.ReadEnded> end =
                facts.cache().find(Result.ReadEnded.class).filter(ended -> ended.read() == id);
        if (end.isEmpty()) {
            return Optional.of(Plan.of(new Action.AwaitReadEnd(id), state, waiting));
        }
        return facts.mark().serial() < end.get().serial()
                ? Optional.of(Plan.of(new Action.AwaitCapture(), state, waiting))
                : Optional.empty();
    }

    /** Empty once it is known whether the log can make the read into this state. One with old rows always can. */
    Optional<Plan> check(StagedRows rows) {
        Action check = new Action.CheckRead(read().id(), rows);
        return facts.logsOldRows()
                        || checked()
                                .filter(result -> result.check().equals(check))
                                .isPresent()
                ? Optional.empty()
                : Optional.of(Plan.of(check, state, "checking the read"));
    }

    /** Whether the log cannot make the read whole, as when a row with a large value changed its key just as it was read. */
    boolean isInsufficient() {
        return checked().filter(result -> !result.sufficient()).isPresent();
    }

    private Optional<Result.ReadChecked> checked() {
        return facts.cache()
                .find(Result.ReadChecked.class)
                .filter(result -> result.check().read() == read().id());
    }

    private ReadFacts read() {
        return facts.read(kind).orElseThrow();
    }

    private String howFar(ReadProgress progress) {
        long left = progress.estimatedRows() - progress.rows();
        return String.format(Locale.ROOT, "%,d rows", progress.rows())
                + facts.cache()
                        .find(Result.RangesRead.class)
                        .filter(last -> left > 0 && last.rows() > 0)
                        .map(last -> String.format(
                                Locale.ROOT,
                                " of about %,d, about %s left",
                                progress.estimatedRows(),
                                Span.roughly(last.took().multipliedBy(left).dividedBy(last.rows()))))
                        .orElse("");
    }
}
