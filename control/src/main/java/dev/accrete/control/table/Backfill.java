package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.status.State;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.ReadPurpose;
import dev.accrete.core.text.Names;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Staged;
import dev.accrete.lake.StagingTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gets values that the log does not have, by a read of the source as it is now. MySQL's log takes that read back to
 * the state of the base table. PostgreSQL's has no old values, so there both go forward to a later state. After a swap
 * or a rewrite it reads every column, which is also the proof.
 *
 * @param events those that filled the columns
 * @param target the watermark after them, at the position that the base table's rows have
 */
record Backfill(
        Situation now, ProjectTable code, List<SchemaEvent> events, Watermark target, List<Approval> approvals) {
    /** The events to take together with this one. Going forward, that is all up to the first that needs a person. */
    static List<SchemaEvent> span(Situation now, SchemaEvent first) {
        return now.config().dialect().logsOldRows()
                ? List.of(first)
                : now.pending().stream()
                        .filter(event -> event.number() >= first.number())
                        .takeWhile(event -> Verdict.of(now.classify(event)) != Verdict.HOLD
                                && event.change().renames().isEmpty())
                        .toList();
    }

    Step step() {
        SchemaEvent last = events.get(events.size() - 1);
        Optional<SchemaEvent> unproven =
                events.stream().filter(event -> event.change().replacesRows()).findFirst();
        ProjectTable reading = unproven.isPresent() ? code : keyAndNewColumns();
        List<String> needed = reading.base().copied().stream()
                .map(column -> requireNonNull(column.source()))
                .toList();
        List<SchemaEvent> later = now.pending().stream()
                .filter(event -> event.number() > last.number())
                .toList();
        List<String> shards = events.stream()
                .flatMap(event -> event.change().shards().stream())
                .distinct()
                .toList();
        if (later.stream()
                .anyMatch(event -> (shards.containsAll(event.change().shards())
                                && !ValueLoss.to(needed, event.change(), now.classify(event))
                                        .isEmpty())
                        || !now.publishedFor(reading, event))) {
            return Rebuild.ifApproved(now);
        }
        // Events that flow do not spoil a read that is under way.
        SchemaEvent filling = events.stream()
                .filter(event -> !now.flows(event))
                .reduce((earlier, next) -> next)
                .orElse(last);
        Read read = new Read(now, StagingTable.nameFor(now.table().id(), "read"), State.EVOLVING, shards);
        boolean backward = now.config().dialect().logsOldRows();
        ReadPurpose purpose = new ReadPurpose(
                "backfill "
                        + Names.digest(
                                reading.files().read() + reading.contract().shape(), 8),
                backward ? target.reached() : filling.end(),
                filling.number());
        read.begin(purpose::equals, purpose);
        return read.advance(reading, unproven.isPresent() ? "comparing with the source" : "backfilling")
                .orElseGet(() -> now.longJob(State.EVOLVING, () -> {
                    Meeting meeting = backward
                            ? new Meeting(
                                    new Staged(
                                            read.staging(),
                                            now.changes(
                                                            reading,
                                                            target.reached(),
                                                            now.mark().position())
                                                    .of(shards),
                                            null),
                                    null,
                                    target)
                            : forward(read, reading, filling, later);
                    if (now.watermark().reached().isAfter(meeting.watermark.reached())
                            || !read.suffices(meeting.read)) {
                        return Rebuild.ifApproved(now);
                    }
                    return unproven.flatMap(event -> disprove(meeting, event, last))
                            .or(() -> Rollout.land(now, code, events))
                            .orElseGet(() -> publish(read, meeting, unproven.isPresent(), last));
                }));
    }

    /** The read and the base table, both brought to one state of the source. */
    private record Meeting(Staged read, MergeRequests.@Nullable Advanced base, Watermark watermark) {}

    /** As far as the log goes, or up to the next change. */
    private Meeting forward(Read read, ProjectTable reading, SchemaEvent filling, List<SchemaEvent> later) {
        Position mark = now.mark().position();
        Optional<SchemaEvent> stop = later.stream()
                .filter(event -> !now.flows(event)
                        || !code.contract().describes(event.change().after()))
                .findFirst();
        Watermark watermark = stop.map(event -> new Watermark(event.start(), event.number() - 1, event.time(), null))
                .orElse(new Watermark(
                        mark, now.log().nextNumber() - 1, now.mark().time(), null));
        Position at = watermark.position();
        return new Meeting(
                new Staged(
                        read.staging(),
                        now.changes(reading, filling.end(), at),
                        reading.files().publish(),
                        stop.isEmpty() ? null : now.changes(reading, at, mark)),
                new MergeRequests.Advanced(
                        now.changes(code, now.watermark().position(), at),
                        code.files().publish()),
                watermark);
    }

    private ProjectTable keyAndNewColumns() {
        Set<String> wanted = new HashSet<>(code.config().key(code.contract().shape()));
        wanted.addAll(code.contract().key());
        code.base().copied().stream()
                .filter(column ->
                        now.applied().definition().copyOf(column.source()).isEmpty())
                .forEach(column -> wanted.add(column.source()));
        events.forEach(event -> now.classify(event).stream()
                .filter(finding -> finding.rule() == Rule.ADD_FILLED_COLUMN)
                .forEach(finding -> wanted.add(finding.column())));
        Shape shape = code.contract().shape();
        return code.evolve(
                Shape.of(
                        shape.columns().stream()
                                .filter(column -> wanted.contains(column.name()))
                                .toList(),
                        shape.key()),
                Map.of());
    }

    private Optional<Step> disprove(Meeting meeting, SchemaEvent unproven, SchemaEvent last) {
        if (now.memory().swapProvenAt == last.number()) {
            return Optional.empty();
        }
        long differing = now.spark()
                .call(new MergeRequests.Compare(meeting.read, now.table().base().name(), meeting.base))
                .differing();
        if (differing == 0) {
            now.memory().swapProvenAt = last.number();
            return Optional.empty();
        }
        now.services().lake().drop(meeting.read.staging());
        List<Finding> failed = now.classify(unproven).stream()
                .filter(finding -> finding.rule() == Rule.SWAP_TABLE || finding.rule() == Rule.REWRITE_VALUES)
                .map(finding -> finding.asHold(", and " + differing + " of its rows differ", finding.help()))
                .toList();
        return Optional.of(Barrier.afterFailedProof(now, events.get(0), unproven.statement(), failed));
    }

    private Step publish(Read read, Meeting meeting, boolean whole, SchemaEvent last) {
        AppliedState next = now.applied().with(code.contract(), code.base(), approvals);
        MergeRequests.Written written = now.spark()
                .call(new MergeRequests.Publish(
                        meeting.read,
                        meeting.base,
                        code.base(),
                        !whole,
                        false,
                        meeting.watermark,
                        next.asProperties()));
        if (written.badKey() != null) {
            return now.hold(
                    List.of(now.config()
                            .rebuildFinding(
                                    Rule.UNKNOWN_CHANGE,
                                    null,
                                    "the new columns cannot be filled: " + written.badKey())),
                    last.statement());
        }
        now.base().settle(written.lost() + (whole ? 0 : now.base().lost()));
        read.end();
        now.say(whole ? "the table's rows are as they were" : "backfilled");
        return Step.again(State.EVOLVING, "merging");
    }
}
