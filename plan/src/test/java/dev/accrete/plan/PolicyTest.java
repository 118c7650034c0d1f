package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PolicyTest {
    private static final String KEEP = "policy: {default: mirror, drop-column: keep, rename-column: keep}";

    private final Scenario table = Scenario.current().sink("policy: mirror").settle();

    static Stream<Arguments> changes() {
        return Stream.of(
                arguments(Ddl.drop("note"), false),
                arguments(Ddl.rename("note", "remark"), false),
                arguments(Ddl.TRUNCATE, false),
                arguments(Ddl.modify("amount text"), true),
                arguments(Ddl.primaryKey("id", "n"), true),
                arguments(Ddl.DROP_PARTITION, true),
                arguments(Ddl.PURGED_LOG, true),
                arguments(Ddl.UNREADABLE, true));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void mirrorFollowsAChangeAsAnApprovalWould(Ddl ddl, boolean rebuilds) {
        table.alter(Ddl.modifyStrictly("n smallint!")).settle();
        assertThat(table.write().alter(ddl).write().steps().contains("Publish")).isEqualTo(rebuilds);
        table.assertSettlesCurrent();
        assertThat(table.engines.audit)
                .noneMatch(entry -> entry.kind().equals("hold"))
                .filteredOn(entry -> ddl.statement().equals(entry.statement()))
                .extracting(AuditEntry::decidedBy)
                .containsExactly("policy");
    }

    @Test
    void aRuleThatIsListedAsHoldStillHolds() {
        table.sink("policy: {default: mirror, remove-rows: hold}")
                .alter(Ddl.modify("amount text"))
                .alter(Ddl.TRUNCATE)
                .assertSettlesHeld(Rule.REMOVE_ROWS);
        table.approve(Rule.REMOVE_ROWS, null).assertSettlesCurrent();
    }

    @Test
    void whatNeedsAPersonStillDoes() {
        table.alter(Ddl.add("_file text")).assertSettlesHeld(Rule.RESERVED_NAME);
    }

    @Test
    void aWriteFromOutsideIsMendedByARebuild() {
        table.engines.outsideChange = "someone wrote to it";
        table.assertSettlesCurrent();
        assertThat(table.engines.audit)
                .last()
                .matches(entry -> entry.decidedBy().equals("policy") && "unknown-change".equals(entry.rules()));
    }

    @Test
    void itNeverLiftsAMaskEvenWithAChangeToThatColumn() {
        table.sink("policy: mirror\ncolumns: {note: {mask: hash}}")
                .approve(Rule.CHANGE_TYPE, "note")
                .recapture()
                .assertSettlesCurrent();
        table.alter(Ddl.modify("note bigint")).sink("policy: mirror").assertSettlesHeld(Rule.CHANGE_TYPE);
        assertThat(table.engines.hold.statement()).isEqualTo("(new settings)");
    }

    @Test
    void keepLeavesReadersTheColumnsThatTheyKnow() {
        table.sink(KEEP).alter(Ddl.drop("note")).alter(Ddl.rename("amount", "total"));
        assertThat(table.steps()).doesNotContain("BeginRead");
        table.alter(Ddl.drop("n").with(Effect.Kind.ROWS_REMOVED, "", "a partition"));
        assertThat(table.steps()).contains("Publish");

        table.assertSettlesCurrent();
        assertThat(table.engines.applied.definition().withKept())
                .extracting(LakeColumn::name)
                .containsExactly("id", "amount", "n", "note");
    }

    @Test
    void aKeptColumnGivesWayToANewOneOfItsNameOnlyWithAnApproval() {
        table.sink(KEEP)
                .alter(Ddl.drop("note"))
                .settle()
                .alter(Ddl.add("note bigint"))
                .assertSettlesHeld(Rule.DROP_COLUMN);
        table.approve(Rule.DROP_COLUMN, "note").assertSettlesCurrent();
    }

    @Test
    void rebuildAfterRebuildBacksOffUnlessTheyAreMigrations() {
        for (int i = 0; i < 3; i++) {
            table.alter(Ddl.PURGED_LOG).assertSettlesCurrent();
        }
        table.alter(Ddl.PURGED_LOG).assertSettlesHeld(Rule.INCOMPLETE_LOG);
        assertThat(table.reported.findings().get(0).help()).startsWith("the policy has rebuilt it 3 times in a row");
        table.later(Duration.ofMinutes(10)).moveMark().assertSettlesCurrent();

        table.alter(Ddl.PURGED_LOG).later(Duration.ofMinutes(10)).moveMark().assertSettlesHeld(Rule.INCOMPLETE_LOG);
        table.alter(Ddl.modify("amount text")).assertSettlesCurrent();
    }

    @Test
    void aTableThatIsGoneRestsForTheControllerToOffboardIt() {
        assertThat(table.write().alter(Ddl.DROP_TABLE).steps()).containsExactly("Merge");
        assertThat(table.step()).isInstanceOf(Action.Rest.class);
        assertThat(table.reported.state()).isEqualTo(State.EVOLVING);
        assertThat(table.reported.findings()).extracting(Finding::rule).containsExactly(Rule.DROP_TABLE);
    }
}
