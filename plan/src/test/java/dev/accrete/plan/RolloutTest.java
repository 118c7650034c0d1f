package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Dialect;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.facts.Deployment;
import dev.accrete.plan.facts.State;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RolloutTest {
    private final Scenario table = Scenario.current();

    static Stream<Ddl> flowingChanges() {
        return Stream.of(Ddl.add("tier bigint"), Ddl.modify("n bigint"));
    }

    @ParameterizedTest
    @MethodSource("flowingChanges")
    void aChangeThatFlowsIsTriedCommittedAppliedDeployedAndMerged(Ddl ddl) {
        assertThat(table.write().alter(ddl).write().steps())
                .containsExactly("Trial", "Commit", "Evolve", "Deploy", "Merge");
        table.assertSettlesCurrent();
    }

    @Test
    void aChangeThatLeavesTheLakesColumnsAloneNeedsNoTrial() {
        assertThat(table.alter(Ddl.modify("note longtext")).steps())
                .containsExactly("Commit", "Evolve", "Deploy", "Advance");
    }

    @Test
    void theTrialMergesTheEventsThatTheNewCodeWillMergeFirst() {
        Position from = table.mark();
        Position stop = table.write().alter(Ddl.add("tier bigint")).write().mark();
        LogRange events =
                table.alter(Ddl.TRUNCATE).write().upTo(Action.Trial.class).events();
        assertThat(events.after()).isEqualTo(from);
        assertThat(events.through()).isEqualTo(stop);
        assertThat(events.code().contract().shape().names()).contains("tier");
    }

    @Test
    void theTrialWaitsForItsEvents() {
        table.alter(Ddl.add("tier bigint")).write().engines.cdcComplete = false;
        assertThat(table.plan().action()).isInstanceOf(Action.AwaitEvents.class);
        assertThat(table.plan().state()).isEqualTo(State.EVOLVING);
    }

    @Test
    void aTrialCountsOnlyForTheCodeThatWasTried() {
        table.alter(Ddl.add("tier bigint")).upTo(Action.Commit.class);
        assertThat(table.alter(Ddl.add("region text")).plan().action()).isInstanceOf(Action.Trial.class);
    }

    @Test
    void changesThatAreWaitingShareOneCommitWhichTellsOfEach() {
        Action.Commit commit = table.alter(Ddl.add("tier bigint"))
                .alter(Ddl.modify("n bigint"))
                .upTo(Action.Commit.class);
        assertThat(commit.message())
                .startsWith("Evolve shop.orders: add-column tier, widen-type n\n\n")
                .contains("    ADD tier bigint\n", "    MODIFY n bigint\n", "Verdict: apply");
        assertThat(table.steps()).containsOnlyOnce("Commit");
    }

    @Test
    void aLongTitleIsCutToFitGit() {
        Action.Commit commit = table.alter(Ddl.add("a".repeat(60) + " bigint")).upTo(Action.Commit.class);
        assertThat(commit.message().lines().findFirst().orElseThrow())
                .hasSize(72)
                .endsWith("...");
    }

    @Test
    void aChangeThatFlowsDiscardsNothingAndLeavesTheWatermarkToTheMerge() {
        Action.Evolve evolve = table.alter(Ddl.add("tier bigint")).upTo(Action.Evolve.class);
        assertThat(evolve).isEqualTo(new Action.Evolve(evolve.next(), Map.of(), null, false, false));
    }

    @Test
    void theMergeDoesNotWaitForFlinksNewCodeButTheRestDoes() {
        table.alter(Ddl.add("tier bigint")).write().upTo(Action.Merge.class);
        table.engines.deployment = new Deployment(table.git, true, false, null);
        assertThat(table.step()).isInstanceOf(Action.Merge.class);
        table.upTo(Action.AwaitDeployment.class);
        assertThat(table.plan().state()).isEqualTo(State.EVOLVING);
    }

    @Test
    void aCloneThatLacksTheLastRolloutTakesItsContractFromTheLake() {
        ProjectTable stale = table.git;
        ProjectTable rolledOut = table.alter(Ddl.add("tier bigint")).settle().git;
        table.forget().git = stale;
        assertThat(table.steps()).containsExactly("Commit");
        assertThat(table.git).isEqualTo(rolledOut);
    }

    @Test
    void aContractMayBeWidenedAheadOfItsTable() {
        table.git = table.git.evolve(
                Ddl.modify("n bigint").reshape().apply(table.git.contract().shape()), Map.of());
        assertThat(table.steps()).containsExactly("Trial", "Evolve", "Deploy");
        assertThat(table.alter(Ddl.modify("n bigint")).steps()).containsExactly("Advance");
    }

    @Test
    void aContractThatIsNarrowedByHandHoldsTheTable() {
        table.git = table.git.evolve(
                Ddl.modify("amount smallint")
                        .reshape()
                        .apply(table.git.contract().shape()),
                Map.of());
        table.assertSettlesHeld(Rule.UNKNOWN_CHANGE);
        assertThat(table.engines.hold.statement()).isEqualTo("(an edit to schema.yaml)");
    }

    @ParameterizedTest
    @CsvSource({
        "MYSQL, 0",
        "MYSQL, 1",
        "MYSQL, 2",
        "MYSQL, 3",
        "MYSQL, 5",
        "POSTGRES, 0",
        "POSTGRES, 1",
        "POSTGRES, 2",
        "POSTGRES, 3",
        "POSTGRES, 5"
    })
    void changesThatComeDuringARolloutQueueBehindIt(Dialect dialect, int stepsBetween) {
        Scenario busy = Scenario.current(dialect);
        for (Ddl ddl : List.of(
                Ddl.add("a smallint"),
                Ddl.addWithDefault("b smallint"),
                Ddl.modify("a bigint"),
                Ddl.addWithDefault("c bigint"),
                Ddl.modifyStrictly("b bigint!"))) {
            busy.alter(ddl).write();
            for (int step = 0; step < stepsBetween; step++) {
                assertThat(busy.step()).isNotInstanceOf(Action.SetHold.class);
            }
        }
        assertThat(busy.steps()).doesNotContain("SetHold");
        busy.assertSettlesCurrent();
    }

    static Stream<Ddl> changesOfEachVerdict() {
        return Stream.of(
                Ddl.add("tier bigint"),
                Ddl.addWithDefault("tier bigint"),
                Ddl.SWAP,
                Ddl.modify("n smallint!"),
                Ddl.rename("note", "remark"));
    }

    @ParameterizedTest
    @MethodSource("changesOfEachVerdict")
    void aRolloutEndsTheSameWhereverTheControllerForgetsIt(Ddl ddl) {
        int steps = table.approve(Rule.RENAME_COLUMN, "note")
                .write()
                .alter(ddl)
                .write()
                .steps()
                .size();
        for (int before = 1; before <= steps; before++) {
            Scenario stopped = Scenario.current()
                    .approve(Rule.RENAME_COLUMN, "note")
                    .write()
                    .alter(ddl)
                    .write();
            for (int step = 0; step < before; step++) {
                stopped.step();
            }
            stopped.engines.deployment = Deployment.NONE;
            stopped.forget().assertSettlesCurrent();
            assertThat(stopped.engines.applied).isEqualTo(table.engines.applied);
            assertThat(stopped.engines.watermark).isEqualTo(table.engines.watermark);
        }
    }

    @Test
    void eventsThatCameBeforeTheirCodeAreFilledInOnce() {
        Scenario late = Scenario.current().alter(Ddl.add("tier bigint")).write();
        late.engines.lastRaw = late.mark();
        assertThat(late.upTo(Action.FillEvents.class).schemas())
                .contains(late.lastEvent().layout().fingerprint());
        assertThat(late.facts().pending()).isEmpty();
        late.settle().engines.lastRaw = late.write().mark();
        assertThat(late.steps()).containsExactly("Merge");
    }
}
