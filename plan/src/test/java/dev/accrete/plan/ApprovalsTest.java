package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.settings.Approval;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.facts.State;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ApprovalsTest {
    private final Scenario table = Scenario.current();

    @Test
    void anApprovedRenameIsTriedAndAppliedInPlace() {
        table.approve(Rule.RENAME_COLUMN, "note")
                .alter(Ddl.rename("note", "remark"))
                .write();
        assertThat(table.upTo(Action.Trial.class).renames()).isEqualTo(Map.of("note", "remark"));
        Action.Evolve evolve = table.upTo(Action.Evolve.class);
        assertThat(evolve)
                .isEqualTo(new Action.Evolve(
                        evolve.next(), Map.of("note", "remark"), Watermark.after(table.lastEvent()), false, true));
        assertThat(table.git.contract().columns()).contains(new Contract.Field(4, "remark", "text", true));
        assertThat(table.steps()).startsWith("Evolve", "Deploy", "Merge").doesNotContain("BeginRead");
        table.assertSettlesCurrent();
    }

    @Test
    void anApprovedDropIsTriedOnTheEventsAfterItAndAppliedInPlace() {
        table.alter(Ddl.drop("note")).write().settle().approve(Rule.DROP_COLUMN, "note");
        LogRange tried = table.upTo(Action.Trial.class).events();
        assertThat(List.of(tried.after(), tried.through()))
                .containsExactly(table.lastEvent().end(), table.mark());
        assertThat(table.upTo(Action.Evolve.class).tagFirst()).isTrue();
        assertThat(table.steps()).startsWith("Evolve", "Deploy", "Merge", "ReleaseHold");
        table.assertSettlesCurrent();
    }

    @Test
    void anApprovedTruncateEmptiesTheTaggedTableInPlace() {
        Action action = table.approve(Rule.REMOVE_ROWS, null)
                .alter(Ddl.TRUNCATE)
                .write()
                .plan()
                .action();
        assertThat(action)
                .isInstanceOfSatisfying(
                        Action.Evolve.class,
                        evolve -> assertThat(evolve)
                                .isEqualTo(new Action.Evolve(
                                        evolve.next(), Map.of(), Watermark.after(table.lastEvent()), true, true)));
        table.assertSettlesCurrent();
    }

    static Stream<Arguments> changesThatNeedARebuild() {
        return Stream.of(
                arguments(Ddl.modify("amount smallint"), Rule.NARROW_TYPE),
                arguments(Ddl.modify("amount date"), Rule.CHANGE_TYPE),
                arguments(Ddl.dropAndAdd("note"), Rule.REPLACE_COLUMN),
                arguments(Ddl.DROP_PARTITION, Rule.REMOVE_ROWS),
                arguments(Ddl.drop("note").with(Effect.Kind.WITH_ROWS, "", ""), Rule.DROP_COLUMN));
    }

    @ParameterizedTest
    @MethodSource("changesThatNeedARebuild")
    void anApprovalOfChangedValuesRebuildsTheTable(Ddl ddl, Rule rule) {
        table.alter(ddl).write().assertSettlesHeld(rule);
        assertThat(table.approve(rule, null).upTo(Action.Publish.class).mode()).isEqualTo(Action.Publish.Mode.REPLACE);
        assertThat(table.plan().state()).isEqualTo(State.BOOTSTRAPPING);
        table.assertSettlesCurrent();
    }

    @Test
    void anApprovedNewKeyRebuildsTheTableOnIt() {
        table.alter(Ddl.modifyStrictly("n smallint!"))
                .alter(Ddl.primaryKey("id", "n"))
                .assertSettlesHeld(Rule.CHANGE_PRIMARY_KEY);
        Action.Publish publish = table.approve(Rule.CHANGE_PRIMARY_KEY, null).upTo(Action.Publish.class);
        assertThat(publish.code().base().key()).containsExactly("id", "n");
        table.assertSettlesCurrent();
    }

    @ParameterizedTest
    @CsvSource({"DROP_COLUMN, amount", "RENAME_COLUMN, note"})
    void anApprovalOfAnotherColumnOrRuleDoesNotCount(Rule rule, String column) {
        table.approve(rule, column).alter(Ddl.drop("note")).assertSettlesHeld(Rule.DROP_COLUMN);
    }

    @Test
    void anApprovalIsUsedUpByTheEvolveAndNotByAsking() {
        table.approve(Rule.DROP_COLUMN, "note").alter(Ddl.drop("note"));
        Action.Evolve evolve = table.upTo(Action.Evolve.class);
        assertThat(table.plan().action()).isEqualTo(evolve);
        assertThat(table.facts().approvals().available()).containsExactly(approval());
        assertThat(evolve.next().usedApprovals()).containsExactly(approval().id());
    }

    @Test
    void anApprovalIsUsedUpByThePublishAndNotByTheRead() {
        table.approve(Rule.NARROW_TYPE, "amount").alter(Ddl.modify("amount smallint"));
        Action.Publish publish = table.upTo(Action.Publish.class);
        assertThat(table.facts().approvals().available()).containsExactly(approval());
        assertThat(publish.next().usedApprovals()).containsExactly(approval().id());
    }

    @Test
    void aUsedApprovalIsNotedInGit() {
        table.approve(Rule.REMOVE_ROWS, null).alter(Ddl.TRUNCATE);
        assertThat(table.upTo(Action.Commit.class).message()).isEqualTo("Note the approvals that shop.orders has used");
        table.settle();
        assertThat(approval().used()).isTrue();
    }

    @Test
    void anApprovalServesOnceEvenIfGitForgetsThatItWasUsed() {
        ProjectTable unnoted = table.approve(Rule.REMOVE_ROWS, null).git;
        table.alter(Ddl.TRUNCATE).assertSettlesCurrent();
        table.git = unnoted;
        table.alter(Ddl.TRUNCATE).assertSettlesHeld(Rule.REMOVE_ROWS);
    }

    @Test
    void anApprovalForAlwaysIsNeverUsedUp() {
        table.approveAlways(Rule.REMOVE_ROWS)
                .alter(Ddl.TRUNCATE)
                .write()
                .alter(Ddl.TRUNCATE)
                .assertSettlesCurrent();
        table.alter(Ddl.TRUNCATE).assertSettlesCurrent();
        assertThat(approval().used()).isFalse();
    }

    @Test
    void aSecondChangeUnderTheSameRuleNeedsItsOwnApproval() {
        table.alter(Ddl.drop("note")).write().alter(Ddl.drop("amount")).settle();
        table.approve(Rule.DROP_COLUMN, null).assertSettlesHeld(Rule.DROP_COLUMN);
        assertThat(table.engines.hold.statement()).isEqualTo("DROP amount");
        assertThat(table.engines.watermark.standsBefore(table.lastEvent())).isTrue();
        table.approve(Rule.DROP_COLUMN, null).assertSettlesCurrent();
    }

    @Test
    void aRebuildDoesNotCarryALaterChangeWithIt() {
        Watermark before = table.engines.watermark;
        table.alter(Ddl.modify("amount smallint")).alter(Ddl.TRUNCATE).settle();
        table.approve(Rule.NARROW_TYPE, "amount").assertSettlesHeld(Rule.REMOVE_ROWS);
        assertThat(table.engines.watermark).isEqualTo(before);
        assertThat(table.approve(Rule.REMOVE_ROWS, null)
                        .upTo(Action.Publish.class)
                        .next()
                        .usedApprovals())
                .hasSize(2);
        table.assertSettlesCurrent();
    }

    @Test
    void anUnsafeChangeDuringARebuildHoldsItsPublication() {
        table.approve(Rule.NARROW_TYPE, "amount")
                .alter(Ddl.modify("amount smallint"))
                .upTo(Action.Publish.class);
        assertThat(table.alter(Ddl.TRUNCATE).steps()).containsExactly("SetHold");
        assertThat(table.approve(Rule.REMOVE_ROWS, null).steps()).containsSubsequence("BeginRead", "Publish");
    }

    @Test
    void reonboardingLeavesNoApprovalOverForALaterChange() {
        table.alter(Ddl.TRUNCATE).approve(Rule.REMOVE_ROWS, null).reonboard().assertSettlesCurrent();
        table.alter(Ddl.TRUNCATE).assertSettlesHeld(Rule.REMOVE_ROWS);
    }

    private Approval approval() {
        return table.git.config().sink().approvals().get(0);
    }
}
