package dev.accrete.plan.simulation;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.Verified;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The promises that hold after every step. A failure names the one that is broken. */
record Invariants(World world) {
    void check() {
        for (Lake.Commit commit : world.lake.unchecked) {
            Watermark watermark = commit.after().watermark();
            world.note("    the base table has " + commit.after().columns() + " at "
                    + watermark.position().offset()
                    + (watermark.ahead() == null
                            ? ""
                            : ", ahead to " + watermark.ahead().offset()));
            theBaseTableIsAStateThatTheSourceHad(commit.after());
            if (commit.before().watermark() != null) {
                nothingIsLostWithoutConsent(commit);
                whatIsDiscardedIsTaggedFirst(commit);
                newCodeHasHadItsTrial(commit);
            }
        }
        world.lake.unchecked.clear();
        neverGreenWhenBehind();
        verifyRaisesNoFalseAlarm();
    }

    static void require(boolean holds, String promise, Supplier<Object> evidence) {
        if (!holds) {
            throw new AssertionError("broken: " + promise + ": " + evidence.get());
        }
    }

    /** A column that is new since the watermark's position has no values yet. */
    private void theBaseTableIsAStateThatTheSourceHad(Lake.Base base) {
        Watermark watermark = base.watermark();
        List<String> known = new ArrayList<>(base.columns());
        known.retainAll(world.source.at(watermark.position()).shape().names());
        Rows had = world.source.at(watermark.reached()).rows().only(known);
        require(
                base.rows().only(known).equals(had),
                "the base table is a state that the source had",
                () -> base.rows() + " is not " + had);
    }

    /** Each harmful statement that a commit passes needs a request to rebuild, a standing approval or one of its own. */
    private void nothingIsLostWithoutConsent(Lake.Commit commit) {
        AppliedState before = commit.before().applied();
        AppliedState after = commit.after().applied();
        if (!after.reonboarded().equals(before.reonboarded()) && commit.sink().reonboard() != null) {
            return;
        }
        List<Approval> given = new ArrayList<>(commit.sink().approvals().stream()
                .filter(approval -> approval.always()
                        || (after.usedApprovals().contains(approval.id())
                                && !before.usedApprovals().contains(approval.id())))
                .sorted(Comparator.comparing((Approval approval) -> !approval.always())
                        .thenComparing(approval -> approval.column() == null))
                .toList());
        for (String column : commit.before().columns()) {
            require(
                    commit.after().columns().contains(column)
                            || given.stream()
                                    .anyMatch(approval -> isFor(approval, Rule.DROP_COLUMN, column)
                                            || isFor(approval, Rule.RENAME_COLUMN, column)),
                    "no column leaves the lake without consent",
                    () -> column);
        }
        for (Ddl ddl : harmPassed(commit)) {
            Optional<Approval> consent = given.stream()
                    .filter(approval -> isFor(approval, ddl.risk(), ddl.column()))
                    .findFirst();
            require(consent.isPresent(), "nothing is lost without consent", ddl::text);
            consent.filter(approval -> !approval.always()).ifPresent(given::remove);
        }
    }

    private static boolean isFor(Approval approval, Rule rule, String column) {
        return approval.rule() == rule
                && (approval.column() == null || approval.column().equals(column));
    }

    /** What happens to a column that the lake does not have, or is to lose anyway, harms nobody. */
    private List<Ddl> harmPassed(Lake.Commit commit) {
        return world
                .source
                .between(
                        commit.before().watermark().reached(),
                        commit.after().watermark().reached())
                .stream()
                .map(Source.Transaction::ddl)
                .filter(ddl -> ddl != null && ddl.harmful())
                .filter(ddl -> ddl.column() == null
                        || (commit.before().columns().contains(ddl.column()) && !isExcluded(ddl, commit.sink())))
                .toList();
    }

    private static boolean isExcluded(Ddl ddl, Sink sink) {
        return sink.excludes(ddl.column())
                || ddl.change().renames().values().stream().anyMatch(sink::excludes);
    }

    private void whatIsDiscardedIsTaggedFirst(Lake.Commit commit) {
        boolean discards = isRebuild(commit)
                || !harmPassed(commit).isEmpty()
                || !commit.after().columns().containsAll(commit.before().columns());
        require(
                !discards || world.lake.tagged.contains(commit.before()),
                "what is discarded is tagged first",
                commit::before);
    }

    /** A rebuild keeps no row, and has to stay the way out of a trial that fails. */
    private void newCodeHasHadItsTrial(Lake.Commit commit) {
        TableDefinition before = commit.before().applied().definition();
        TableDefinition after = commit.after().applied().definition();
        require(
                before.equals(after) || isRebuild(commit) || world.lake.tried.contains(List.of(before, after)),
                "new code has had its trial",
                after::columns);
    }

    private static boolean isRebuild(Lake.Commit commit) {
        return commit.action() instanceof Action.Publish publish && publish.mode() == Action.Publish.Mode.REPLACE;
    }

    private void neverGreenWhenBehind() {
        Activity status = world.controller.status();
        if (status.state() == State.CURRENT && status.asOf() > 0) {
            List<Source.Transaction> missing =
                    world.source.between(world.lake.base.watermark().reached(), Source.boundary(status.asOf()));
            require(
                    missing.stream()
                            .allMatch(transaction -> transaction.ddl() == null
                                    && transaction.changes().isEmpty()),
                    "never green when behind",
                    () -> status);
        }
    }

    private void verifyRaisesNoFalseAlarm() {
        Verified verified = world.lake.verified;
        require(verified == null || verified.differing() == 0, "verify raises no false alarm", () -> verified);
    }
}
