package dev.accrete.plan.simulation;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.Verified;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
                Lake.Base beforeConsent = beforeItsProof(commit);
                nothingIsLostWithoutConsent(commit, beforeConsent.applied());
                whatIsDiscardedIsTaggedFirst(commit, beforeConsent);
                aRenamedColumnKeepsItsId(commit);
                newCodeHasHadItsTrial(commit);
            }
        }
        world.lake.unchecked.clear();
        neverGreenWhenBehind();
        nothingIsMissingFromBeforeItsCompleteThrough();
        verifyRaisesNoFalseAlarm();
    }

    static void require(boolean holds, String promise, Supplier<Object> evidence) {
        if (!holds) {
            throw new AssertionError("broken: " + promise + ": " + evidence.get());
        }
    }

    /** The table before the commit, or before its proof: that takes the tag and the approvals for the events that it clears. */
    private Lake.Base beforeItsProof(Lake.Commit commit) {
        Watermark proven = commit.before().applied().proven();
        if (proven == null
                || !proven.position().isAfter(commit.before().watermark().reached())) {
            world.lake.beforeProof = commit.before();
        }
        return world.lake.beforeProof;
    }

    /** `approve` says so, whether the rename is applied in place or comes with a rebuild. */
    private void aRenamedColumnKeepsItsId(Lake.Commit commit) {
        Map<String, String> kept = commit.action() instanceof Action.Publish publish
                ? publish.renames()
                : commit.action() instanceof Action.Evolve evolve ? evolve.renames() : Map.of();
        for (String column : commit.before().columns()) {
            String name = column;
            for (Ddl ddl : statementsPassed(commit)) {
                name = name == null
                                || ddl.change()
                                        .effect(Effect.Kind.COLUMN_DROPPED, name)
                                        .isPresent()
                        ? null
                        : ddl.change().renames().getOrDefault(name, name);
            }
            require(
                    name == null || name.equals(kept.getOrDefault(column, column)),
                    "a renamed column keeps its id",
                    () -> column + " with the renames " + kept);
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
    private void nothingIsLostWithoutConsent(Lake.Commit commit, AppliedState before) {
        AppliedState after = commit.after().applied();
        if (!after.reonboarded().equals(before.reonboarded()) && commit.sink().reonboard() != null) {
            return;
        }
        // The policy decides for the source's changes, and a column that is excluded still needs its approval.
        boolean mirrors = commit.sink().policy().decidesAnything();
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
                            || (mirrors
                                    && statementsPassed(commit).stream().anyMatch(ddl -> column.equals(ddl.column())))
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
            require(mirrors || consent.isPresent(), "nothing is lost without consent", ddl::text);
            consent.filter(approval -> !approval.always()).ifPresent(given::remove);
        }
    }

    private static boolean isFor(Approval approval, Rule rule, String column) {
        return approval.rule() == rule
                && (approval.column() == null || approval.column().equals(column));
    }

    /** What happens to a column that the lake does not have, or is to lose anyway, harms nobody. */
    private List<Ddl> harmPassed(Lake.Commit commit) {
        return statementsPassed(commit).stream()
                .filter(Ddl::harmful)
                .filter(ddl -> ddl.column() == null
                        || (commit.before().columns().contains(ddl.column()) && !isExcluded(ddl, commit)))
                .toList();
    }

    private List<Ddl> statementsPassed(Lake.Commit commit) {
        return world
                .source
                .between(
                        commit.before().watermark().reached(),
                        commit.after().watermark().reached())
                .stream()
                .map(Source.Transaction::ddl)
                .filter(Objects::nonNull)
                .toList();
    }

    /** An exclusion goes with its column, so it may be under any of the names that the column gets later. */
    private boolean isExcluded(Ddl ddl, Lake.Commit commit) {
        List<Source.Transaction> since =
                world.source.between(commit.before().watermark().reached(), world.source.end()).stream()
                        .dropWhile(transaction -> !ddl.equals(transaction.ddl()))
                        .toList();
        return Ending.namesOf(ddl.column(), since).anyMatch(commit.sink()::excludes);
    }

    private void whatIsDiscardedIsTaggedFirst(Lake.Commit commit, Lake.Base beforeProof) {
        boolean replaces = isRebuild(commit)
                || !commit.after().columns().containsAll(commit.before().columns());
        require(
                world.lake.tagged.contains(commit.before())
                        || (!replaces && (harmPassed(commit).isEmpty() || world.lake.tagged.contains(beforeProof))),
                "what is discarded is tagged first",
                commit::before);
    }

    /** A rebuild keeps no row, and has to stay the way out of a trial that fails. */
    private void newCodeHasHadItsTrial(Lake.Commit commit) {
        TableDefinition before = commit.before().applied().definition();
        TableDefinition after = commit.after().applied().definition();
        require(
                before.equals(after)
                        || isRebuild(commit)
                        || isReread(commit)
                        || world.lake.tried.contains(List.of(before, after)),
                "new code has had its trial",
                after::columns);
    }

    private static boolean isRebuild(Lake.Commit commit) {
        return commit.action() instanceof Action.Publish publish && publish.mode() == Action.Publish.Mode.REPLACE;
    }

    private static boolean isReread(Lake.Commit commit) {
        return commit.action() instanceof Action.Publish publish && publish.mode() == Action.Publish.Mode.REREAD;
    }

    private void neverGreenWhenBehind() {
        Activity status = world.controller.status();
        if (status.state() == State.CURRENT && status.asOf() > 0) {
            List<Source.Transaction> missing =
                    world.source.between(world.lake.base.watermark().reached(), Source.boundary(status.asOf()));
            require(missing.stream().allMatch(this::leavesTheTableAlone), "never green when behind", () -> status);
        }
    }

    private boolean leavesTheTableAlone(Source.Transaction transaction) {
        return transaction.ddl() == null && transaction.changes().isEmpty() && !world.source.isCascade(transaction);
    }

    private void nothingIsMissingFromBeforeItsCompleteThrough() {
        long through = world.lake.completeThrough.toEpochMilli();
        require(
                through == 0
                        || world.source.between(world.lake.base.watermark().reached(), world.source.end()).stream()
                                .filter(transaction -> transaction.end().offset() < through)
                                .allMatch(this::leavesTheTableAlone),
                "nothing is missing from before its complete-through",
                () -> through);
    }

    private void verifyRaisesNoFalseAlarm() {
        Verified verified = world.lake.verified;
        require(verified == null || verified.differing() == 0, "verify raises no false alarm", () -> verified);
    }
}
