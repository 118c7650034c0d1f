package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.plan.action.Action;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ProofTest {
    private static final Ddl NOT_NULL = Ddl.modify("n smallint!");

    static Stream<Arguments> changesThatMayHideNewValues() {
        return Stream.of(
                arguments(Dialect.MYSQL, Ddl.SWAP, Rule.SWAP_TABLE),
                arguments(Dialect.POSTGRES, Ddl.REWRITE, Rule.REWRITE_VALUES));
    }

    @ParameterizedTest
    @MethodSource("changesThatMayHideNewValues")
    void aTableWhoseRowsAreShownUnchangedCarriesOn(Dialect dialect, Ddl ddl) {
        Scenario table = Scenario.current(dialect).alter(ddl).write();
        assertThat(table.upTo(Action.ReadRanges.class).code()).isEqualTo(table.git);
        assertThat(table.upTo(Action.Prove.class).unproven()).isEqualTo(table.lastEvent());
        assertThat(table.steps()).containsExactly("Prove", "PassProven", "Merge");
        table.assertSettlesCurrent();
    }

    @ParameterizedTest
    @MethodSource("changesThatMayHideNewValues")
    void aFailedProofHoldsTheTableAndIsNotTriedAgain(Dialect dialect, Ddl ddl, Rule rule) {
        Scenario table = Scenario.current(dialect).alter(ddl).write();
        table.engines.differing = 2;
        assertThat(table.steps()).endsWith("Prove", "SetHold");
        table.assertSettlesHeld(rule);
        assertThat(table.reported.findings().get(0).headline())
                .startsWith("error[")
                .endsWith("2 of its rows differ");
        assertThat(table.engines.watermark.standsBefore(table.lastEvent())).isTrue();
        assertThat(table.forget().write().steps()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("changesThatMayHideNewValues")
    void anApprovalAfterAFailedProofRebuilds(Dialect dialect, Ddl ddl, Rule rule) {
        Scenario table = Scenario.current(dialect).alter(ddl).write();
        table.engines.differing = 2;
        table.settle().approve(rule, null);
        assertThat(table.upTo(Action.Publish.class).mode()).isEqualTo(Action.Publish.Mode.REPLACE);
        table.assertSettlesCurrent();
    }

    @Test
    void anApprovalAheadOfAFailedProofRebuildsWithNoHold() {
        Scenario table = Scenario.current().approve(Rule.SWAP_TABLE, null).alter(Ddl.SWAP);
        table.engines.differing = 2;
        assertThat(table.steps())
                .containsSubsequence("Prove", "BeginRead", "Publish")
                .containsOnlyOnce("Prove")
                .doesNotContain("SetHold");
    }

    @Test
    void aSwapThatAddsAColumnIsCommittedOnlyOnceItIsProven() {
        Scenario table = Scenario.current().alter(Ddl.add("tier bigint").with(Effect.Kind.TABLE_SWAPPED, "", "new"));
        assertThat(table.steps())
                .containsExactly(
                        "Trial", "BeginRead", "ReadRanges", "AwaitReadEnd", "Prove", "Commit", "Publish", "Deploy");
    }

    @Test
    void swapsThatArriveTogetherAreEachProven() {
        Scenario table = Scenario.current().alter(Ddl.SWAP).write().alter(Ddl.SWAP);
        assertThat(table.steps()).filteredOn("Prove"::equals).hasSize(2);
        table.assertSettlesCurrent();
    }

    @Test
    void aSwapDoesNotSpoilAnEarlierBackfill() {
        Scenario.current()
                .alter(Ddl.addWithDefault("tier bigint"))
                .alter(Ddl.SWAP)
                .assertSettlesCurrent();
    }

    @Test
    void aBackfillThatLostRowsToALaterSwapHoldsForTheSwap() {
        Scenario table =
                Scenario.current().alter(Ddl.addWithDefault("tier bigint")).alter(Ddl.SWAP);
        table.engines.badKey = "the keys differ";
        table.assertSettlesHeld(Rule.SWAP_TABLE);
    }

    @Test
    void aHarmlessSwapIsPassedBeforeTheTableHoldsAtALaterNarrowing() {
        Scenario table = Scenario.current().alter(Ddl.SWAP).write().alter(Ddl.modify("note tinytext"));
        table.assertSettlesHeld(Rule.NARROW_TYPE);
        assertThat(table.engines.watermark.standsBefore(table.lastEvent())).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, note tinytext", "POSTGRES, note character varying(5)"})
    void anApprovedNarrowingThatChangedNoValueRewritesNothing(Dialect dialect, String column) {
        Scenario table = Scenario.current(dialect).alter(Ddl.modify(column)).write();
        table.assertSettlesHeld(Rule.NARROW_TYPE);
        assertThat(table.approve(Rule.NARROW_TYPE, "note")
                        .upTo(Action.PassProven.class)
                        .tagFirst())
                .isTrue();
        table.step();
        assertThat(table.forget().steps()).doesNotContain("BeginRead", "Publish", "SetHold");
        table.assertSettlesCurrent();
        assertThat(table.engines.audit.get(table.engines.audit.size() - 1).decidedBy())
                .isEqualTo("Ada");
    }

    @Test
    void anApprovedNarrowingThatCutValuesRebuilds() {
        Scenario table = Scenario.current().approve(Rule.NARROW_TYPE, "note").alter(Ddl.modify("note tinytext"));
        table.engines.differing = 1;
        assertThat(table.steps())
                .containsSubsequence("Prove", "BeginRead", "Publish")
                .doesNotContain("SetHold");
        table.assertSettlesCurrent();
    }

    @Test
    void oneSwapsProofDoesNotServeTheNext() {
        Scenario table = Scenario.current().alter(Ddl.SWAP).settle();
        assertThat(table.alter(Ddl.SWAP).steps()).contains("Prove");
    }

    @Test
    void notNullAppliesInPlaceIfTheTableHeldNoNullJustBefore() {
        Scenario table = Scenario.current().write().alter(NOT_NULL).write();
        assertThat(table.steps()).containsExactly("Merge", "CountNulls", "Commit", "Evolve", "Deploy", "Merge");
        table.assertSettlesCurrent();
    }

    @Test
    void nullsAreCountedUnderTheLakesNameForTheColumn() {
        Scenario table = new Scenario(Dialect.MYSQL)
                .sink("columns: {n: {rename: quantity}}")
                .attach()
                .settle();
        assertThat(table.alter(NOT_NULL).plan().action())
                .isEqualTo(new Action.CountNulls(table.lastEvent(), Map.of("n", "quantity")));
    }

    @Test
    void nullsAreNotCountedIfTheServerChecked() {
        assertThat(Scenario.current().alter(Ddl.modifyStrictly("n smallint!")).steps())
                .containsExactly("Commit", "Evolve", "Deploy");
    }

    @Test
    void nullsAreNotCountedInAColumnThatIsMaskedWithNull() {
        Scenario table = new Scenario(Dialect.MYSQL)
                .sink("columns: {n: {mask: 'null'}}")
                .attach()
                .settle();
        table.engines.nulls = 3;
        table.alter(NOT_NULL).assertSettlesCurrent();
    }

    @Test
    void notNullThatReplacedNullsHoldsUntilAnApprovalRebuilds() {
        Scenario table = Scenario.current().alter(NOT_NULL);
        table.engines.nulls = 3;
        table.assertSettlesHeld(Rule.TIGHTEN_NULL);
        assertThat(table.reported.findings().get(0).message()).endsWith("3 rows held null");
        assertThat(table.forget().steps()).isEmpty();
        assertThat(table.approve(Rule.TIGHTEN_NULL, "n")
                        .upTo(Action.Publish.class)
                        .mode())
                .isEqualTo(Action.Publish.Mode.REPLACE);
        table.assertSettlesCurrent();
    }
}
