package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.Hold;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.Deployment;
import dev.accrete.plan.facts.State;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HoldsTest {
    private final Scenario table = Scenario.current();

    static Stream<Arguments> unsafeChanges() {
        return Stream.of(
                arguments(Ddl.modify("amount smallint"), Rule.NARROW_TYPE),
                arguments(Ddl.modify("amount date"), Rule.CHANGE_TYPE),
                arguments(Ddl.drop("note"), Rule.DROP_COLUMN),
                arguments(Ddl.rename("note", "remark"), Rule.RENAME_COLUMN),
                arguments(Ddl.dropAndAdd("note"), Rule.REPLACE_COLUMN),
                arguments(Ddl.TRUNCATE, Rule.REMOVE_ROWS),
                arguments(Ddl.DROP_PARTITION, Rule.REMOVE_ROWS),
                arguments(Ddl.PURGED_LOG, Rule.INCOMPLETE_LOG),
                arguments(Ddl.UNREADABLE, Rule.UNKNOWN_CHANGE));
    }

    static Stream<Arguments> changesThatCannotBeCopied() {
        return Stream.of(
                arguments(Ddl.DROP_TABLE, Rule.DROP_TABLE), arguments(Ddl.add("_file text"), Rule.RESERVED_NAME));
    }

    @ParameterizedTest
    @MethodSource({"unsafeChanges", "changesThatCannotBeCopied"})
    void aTableIsMergedUpToTheStatementAndHeldThere(Ddl ddl, Rule rule) {
        Position before = table.write().mark();
        assertThat(table.alter(ddl).write().steps()).containsExactly("Merge", "SetHold");
        table.assertSettlesHeld(rule);
        assertThat(table.engines.watermark.reached()).isEqualTo(before);
        assertThat(table.engines.hold.statement()).isEqualTo(ddl.statement());
    }

    @ParameterizedTest
    @MethodSource("unsafeChanges")
    void reonboardingEndsAHoldWithOneRebuild(Ddl ddl, Rule rule) {
        table.alter(ddl).write().assertSettlesHeld(rule);
        assertThat(table.reonboard().steps()).containsOnlyOnce("Publish").endsWith("Publish", "ReleaseHold");
        table.assertSettlesCurrent();
    }

    @ParameterizedTest
    @MethodSource("changesThatCannotBeCopied")
    void reonboardingDoesNotReadATableThatCannotBeCopied(Ddl ddl, Rule rule) {
        assertThat(table.alter(ddl).settle().reonboard().steps()).doesNotContain("BeginRead");
        table.assertSettlesHeld(rule);
    }

    @Test
    void aSafeChangeBeforeTheStatementIsRolledOutFirst() {
        assertThat(table.alter(Ddl.add("tier bigint"))
                        .write()
                        .alter(Ddl.TRUNCATE)
                        .steps())
                .containsExactly("Trial", "Commit", "Evolve", "Deploy", "Merge", "SetHold");
    }

    @Test
    void aHeldTableIgnoresLaterRowsAndChanges() {
        Activity held = table.alter(Ddl.TRUNCATE).settle().reported;
        assertThat(table.write().alter(Ddl.add("tier bigint")).write().forget().steps())
                .isEmpty();
        assertThat(table.plan().settled()).isTrue();
        assertThat(table.settle().reported).isEqualTo(held);
    }

    @Test
    void aHeldTablesEventsStillReachItsCdcTable() {
        table.alter(Ddl.TRUNCATE).settle().write();
        table.engines.deployment = Deployment.NONE;
        table.engines.cdcComplete = false;
        assertThat(table.step()).isInstanceOf(Action.Deploy.class);
        assertThat(table.reported.state()).isEqualTo(State.HELD);
        assertThat(table.step()).isInstanceOf(Action.AwaitEvents.class);
        assertThat(table.reported.state()).isEqualTo(State.HELD);
    }

    @Test
    void aLakeTableThatWasAlteredFromOutsideIsHeldUntilItIsReonboarded() {
        table.write().engines.outsideChange = "its columns were changed from outside";
        assertThat(table.steps()).containsExactly("SetHold");
        table.assertSettlesHeld(Rule.UNKNOWN_CHANGE);
        assertThat(table.reported.findings().get(0).toString())
                .contains("from outside", "accrete reonboard shop.orders");
        table.reonboard().assertSettlesCurrent();
    }

    @Test
    void aTopicThatLostEventsHoldsTheTableUntilItIsReonboarded() {
        table.engines.gap = table.write().mark();
        assertThat(table.write().steps()).containsExactly("SetHold");
        table.assertSettlesHeld(Rule.INCOMPLETE_LOG);
        table.reonboard().assertSettlesCurrent();
    }

    @Test
    void aGapThatTheBaseTableHasPassedIsHarmless() {
        table.engines.gap = table.mark();
        assertThat(table.write().steps()).containsExactly("Merge");
    }

    @Test
    void unmergedEventsInColumnsThatWereReplacedNeedARebuild() {
        table.engines.retyped = table.write().mark();
        assertThat(table.steps()).containsExactly("BeginRead", "ReadRanges", "AwaitReadEnd", "Publish");
    }

    @Test
    void aRestoredTableIsHeldUntilItIsReonboarded() {
        Finding restored = table.git.config().rebuildFinding(Rule.UNKNOWN_CHANGE, null, "it was restored");
        table.engines.applied = table.engines.applied.restored();
        table.engines.hold = Hold.starting(List.of(restored), "(a restore)", 0, table.now);
        assertThat(table.write().steps()).isEmpty();
        table.assertSettlesHeld(Rule.UNKNOWN_CHANGE);
        table.reonboard().assertSettlesCurrent();
    }

    @Test
    void aTableThatWasOffboardedIsReadAgainWhenItComesBack() {
        table.engines.applied = table.engines.applied.offboarded();
        assertThat(table.write().steps()).containsExactly("BeginRead", "ReadRanges", "AwaitReadEnd", "Publish");
        assertThat(table.engines.applied.following()).isEqualTo(AppliedState.Following.YES);
    }

    @Test
    void aTableThatCaptureStoppedFollowingIsNotMergedAcrossTheBreak() {
        Watermark before = table.engines.watermark;
        table.write().attach().assertSettlesHeld(Rule.UNKNOWN_CHANGE);
        assertThat(table.engines.watermark).isEqualTo(before);
    }

    @Test
    void anOldRequestThatGitBringsBackDoesNotRebuildAgain() {
        ProjectTable older = table.reonboard().settle().git;
        table.reonboard().settle().git = older;
        assertThat(table.steps()).doesNotContain("BeginRead");
    }
}
