package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Dialect;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.facts.State;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class BackfillTest {
    private static final Ddl ADD_TIER = Ddl.addWithDefault("tier bigint");

    private final Scenario mysql = Scenario.current();

    @Test
    void aFilledColumnIsTriedAndReadBeforeItIsCommitted() {
        assertThat(mysql.write().alter(ADD_TIER).write().steps())
                .containsExactly(
                        "Merge",
                        "Trial",
                        "BeginRead",
                        "ReadRanges",
                        "AwaitReadEnd",
                        "Commit",
                        "Publish",
                        "Deploy",
                        "Merge");
        mysql.assertSettlesCurrent();
    }

    @Test
    void onlyTheKeyAndTheNewColumnAreReadWhileTheTableWaitsBeforeTheStatement() {
        Action.ReadRanges read = mysql.alter(ADD_TIER).write().upTo(Action.ReadRanges.class);
        assertThat(read.code().contract().shape().names()).containsExactly("id", "tier");
        assertThat(mysql.engines.watermark.standsBefore(mysql.lastEvent())).isTrue();
        assertThat(mysql.plan().state()).isEqualTo(State.EVOLVING);
    }

    @Test
    void aLogWithOldRowsTakesTheReadBackToTheStatement() {
        Action.Publish publish = mysql.alter(ADD_TIER).write().upTo(Action.Publish.class);
        assertThat(publish.mode()).isEqualTo(Action.Publish.Mode.FILL);
        assertThat(publish.rows().forward()).isFalse();
        assertThat(ends(publish.rows().changes()))
                .containsExactly(mysql.lastEvent().end(), mysql.mark());
        assertThat(publish.advanced()).isNull();
        assertThat(publish.watermark()).isEqualTo(Watermark.after(mysql.lastEvent()));
    }

    @Test
    void aReadWithoutOldRowsIsCheckedAndLeavesNothingToMerge() {
        Scenario postgres = Scenario.current(Dialect.POSTGRES).alter(ADD_TIER).write();
        assertThat(postgres.steps())
                .containsExactly(
                        "Trial", "BeginRead", "ReadRanges", "AwaitReadEnd", "CheckRead", "Commit", "Publish", "Deploy");
        postgres.assertSettlesCurrent();
    }

    @Test
    void withoutOldRowsTheReadAndTheBaseTableMeetAtTheMark() {
        Scenario postgres = Scenario.current(Dialect.POSTGRES).alter(ADD_TIER).write();
        Action.Publish publish = postgres.upTo(Action.Publish.class);
        assertThat(publish.rows().forward()).isTrue();
        assertThat(ends(publish.rows().changes()))
                .containsExactly(postgres.lastEvent().end(), postgres.mark());
        assertThat(ends(publish.advanced()))
                .containsExactly(postgres.lastEvent().start(), postgres.mark());
        assertThat(publish.watermark().position()).isEqualTo(postgres.mark());
    }

    @Test
    void withoutOldRowsTheyMeetJustBeforeAChangeThatNeedsAPerson() {
        Scenario postgres = Scenario.current(Dialect.POSTGRES)
                .alter(ADD_TIER)
                .write()
                .alter(Ddl.drop("note"))
                .write();
        Action.Publish publish = postgres.upTo(Action.Publish.class);
        assertThat(publish.watermark().standsBefore(postgres.lastEvent())).isTrue();
        assertThat(ends(publish.rows().later()))
                .containsExactly(postgres.lastEvent().start(), postgres.mark());
        postgres.assertSettlesHeld(Rule.DROP_COLUMN);
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, 2", "POSTGRES, 1"})
    void twoFilledColumnsShareAReadOnlyIfItGoesForward(Dialect dialect, int reads) {
        Scenario table = Scenario.current(dialect).alter(ADD_TIER).write().alter(Ddl.addWithDefault("region text"));
        assertThat(table.steps()).filteredOn("BeginRead"::equals).hasSize(reads);
        table.assertSettlesCurrent();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES"})
    void aChangeThatFlowsDoesNotRestartTheRead(Dialect dialect) {
        Scenario table = Scenario.current(dialect).alter(ADD_TIER);
        table.upTo(Action.AwaitReadEnd.class);
        assertThat(table.alter(Ddl.modify("n bigint")).write().steps()).doesNotContain("BeginRead");
        table.assertSettlesCurrent();
    }

    static Stream<Arguments> changesThatDestroyTheNewValues() {
        return Stream.of(
                arguments(Ddl.drop("tier"), Rule.DROP_COLUMN),
                arguments(Ddl.modify("tier smallint"), Rule.NARROW_TYPE),
                arguments(Ddl.TRUNCATE, Rule.REMOVE_ROWS));
    }

    @ParameterizedTest
    @MethodSource("changesThatDestroyTheNewValues")
    void aLaterStatementThatDestroysWhatTheReadNeedsHoldsUnderItsOwnRule(Ddl ddl, Rule rule) {
        SchemaEvent filling = mysql.alter(ADD_TIER).lastEvent();
        mysql.upTo(Action.ReadRanges.class);
        mysql.alter(ddl).assertSettlesHeld(rule);
        assertThat(mysql.engines.watermark.standsBefore(filling)).isTrue();
        assertThat(mysql.approve(rule, null).upTo(Action.Publish.class).mode()).isEqualTo(Action.Publish.Mode.REPLACE);
        mysql.assertSettlesCurrent();
    }

    @Test
    void aReadThatTheLogCannotCompleteGivesWayToARebuild() {
        Scenario postgres = Scenario.current(Dialect.POSTGRES).alter(ADD_TIER).write();
        postgres.engines.readSuffices = false;
        postgres.upTo(Action.CheckRead.class);
        postgres.step();
        postgres.engines.readSuffices = true;
        assertThat(postgres.upTo(Action.Publish.class).mode()).isEqualTo(Action.Publish.Mode.REPLACE);
        postgres.assertSettlesCurrent();
    }

    @Test
    void aFillThatCannotMatchTheRowsHoldsTheTable() {
        mysql.alter(ADD_TIER).engines.badKey = "a row of the lake is not in the read";
        mysql.assertSettlesHeld(Rule.UNKNOWN_CHANGE);
        assertThat(mysql.reported.findings().get(0).message()).contains("cannot be filled", "not in the read");
    }

    private static List<Position> ends(LogRange range) {
        return List.of(range.after(), range.through());
    }
}
