package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.project.ProjectTable;
import dev.accrete.control.status.State;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.rules.Damage;
import dev.accrete.core.rules.Effect;
import dev.accrete.core.rules.Rule;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.text.Names;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Staged;
import dev.accrete.lake.Applied;
import dev.accrete.lake.StagingTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gets values that the log does not have. It reads the source as it is now, and takes that back through the log to the
 * state of the base table. After a swap it reads every column, which is also the proof.
 *
 * @param events those that filled the columns
 * @param target the watermark afterwards, at the position that the base table's rows have
 */
record Backfill(
        Situation now, ProjectTable code, List<SchemaEvent> events, Watermark target, List<Approval> approvals) {
    Step step() {
        SchemaEvent last = events.get(events.size() - 1);
        boolean swapped = last.change().has(Effect.Kind.TABLE_SWAPPED);
        ProjectTable reading = swapped ? code : keyAndNewColumns();
        List<String> needed = reading.base().copied().stream()
                .map(column -> requireNonNull(column.source()))
                .toList();
        boolean spoiled = now.pending().stream()
                .filter(later -> later.number() > last.number())
                .anyMatch(later ->
                        !Damage.to(needed, later.change(), now.classify(later)).isEmpty()
                                || !now.publishedFor(reading, later));
        if (spoiled) {
            return Rebuild.ifApproved(now);
        }
        Read read = new Read(now, StagingTable.nameFor(now.table().id(), "read"), State.EVOLVING);
        StagingTable.Purpose purpose = new StagingTable.Purpose(
                "backfill " + Names.digest(reading.files().read(), 8), target.reached(), last.number());
        read.begin(purpose::equals, purpose);
        return read.advance(reading, swapped ? "checking the swapped table" : "backfilling")
                .orElseGet(() -> now.longJob(State.EVOLVING, () -> {
                    Staged staged = new Staged(
                            read.staging(),
                            now.changes(reading, target.reached(), now.mark().position()),
                            null);
                    return (swapped ? disprove(staged, last) : Optional.<Step>empty())
                            .or(() -> Rollout.land(now, code, events))
                            .orElseGet(() -> publish(read, staged, swapped, last));
                }));
    }

    private ProjectTable keyAndNewColumns() {
        Set<String> wanted = new HashSet<>(code.subject().key(code.contract().shape()));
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

    private Optional<Step> disprove(Staged staged, SchemaEvent swap) {
        if (now.memory().swapProvenAt == swap.number()) {
            return Optional.empty();
        }
        long differing = now.spark()
                .call(new MergeRequests.Compare(staged, now.table().base().name()))
                .differing();
        if (differing == 0) {
            now.memory().swapProvenAt = swap.number();
            return Optional.empty();
        }
        now.services().lake().drop(staged.staging());
        return Optional.of(Barrier.afterFailedProof(
                now,
                swap,
                now.classify(swap).stream()
                        .filter(finding -> finding.rule() == Rule.SWAP_TABLE)
                        .map(finding -> finding.asHold(", and " + differing + " of its rows differ", finding.help()))
                        .toList()));
    }

    private Step publish(Read read, Staged staged, boolean whole, SchemaEvent last) {
        Applied next = now.applied().with(code.contract(), code.base(), approvals);
        MergeRequests.Written written = now.spark()
                .call(new MergeRequests.Publish(staged, code.base(), !whole, false, target, next.asProperties()));
        if (written.badKey() != null) {
            return now.hold(
                    List.of(now.subject()
                            .rebuildFinding(
                                    Rule.UNKNOWN_CHANGE,
                                    null,
                                    "the new columns cannot be filled: " + written.badKey())),
                    last.statement());
        }
        now.base().settle(written.lost() + (whole ? 0 : now.base().lost()));
        read.end();
        now.say(whole ? "the swapped table has the same rows" : "backfilled");
        return Step.again(State.EVOLVING, "merging");
    }
}
