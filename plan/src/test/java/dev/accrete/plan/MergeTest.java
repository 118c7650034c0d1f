package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.facts.Deployment;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergeTest {
    private final Scenario table = Scenario.current();

    @Test
    void aTableWithNothingNewRestsAsOfTheMark() {
        Plan plan = table.moveMark().plan();
        assertThat(plan).isEqualTo(new Plan(new Action.Rest(), State.CURRENT, "", List.of(), true));
        assertThat(plan.status(table.facts()).asOf()).isEqualTo(table.now.toEpochMilli());
    }

    @Test
    void newRowsAreMergedFromTheWatermarkToTheMark() {
        Position from = table.mark();
        assertThat(table.write().moveMark().plan().action())
                .isEqualTo(new Action.Merge(
                        new LogRange(table.git, from, table.mark()),
                        new Watermark(table.mark(), 1, table.now.toEpochMilli(), null)));
        assertThat(table.steps()).containsExactly("Merge");
    }

    @Test
    void aTableIsNoFresherForAMergeThatIsOnlyPlanned() {
        long before = table.reported.asOf();
        Plan plan = table.write().plan();
        assertThat(plan.settled()).isFalse();
        assertThat(plan.status(table.facts()).asOf()).isEqualTo(before);
    }

    @Test
    void aSchemaEventWithNoRowsIsPassedWithoutAMerge() {
        assertThat(table.addIndex().steps()).containsExactly("Advance");
        assertThat(table.engines.watermark).isEqualTo(Watermark.after(table.lastEvent()));
    }

    @Test
    void nothingIsMergedWhileCaptureCatchesUpAfterAStart() {
        table.write().requests = new Requests(0, null, 0, false, true, null);
        assertThat(table.plan().action()).isEqualTo(new Action.AwaitCapture());
    }

    @Test
    void flinkStartsEvenWhileCaptureCatchesUp() {
        table.requests = new Requests(0, null, 0, false, true, null);
        table.engines.deployment = Deployment.NONE;
        assertThat(table.plan().action()).isEqualTo(new Action.Deploy(table.git, true));
    }

    @Test
    void aMergeWaitsForTheCdcTableAndThenSuspectsTheTopic() {
        table.write().engines.cdcComplete = false;
        Action waiting = new Action.AwaitEvents(table.now);
        assertThat(table.step()).isEqualTo(waiting);
        assertThat(table.later(Duration.ofSeconds(3)).step()).isEqualTo(waiting);
        assertThat(table.later(Duration.ofSeconds(1)).plan().action()).isEqualTo(new Action.CheckTopic());
    }

    @Test
    void theWaitForEventsStartsAgainWithNewOnes() {
        table.write().engines.cdcComplete = false;
        table.step();
        assertThat(table.later(Duration.ofMinutes(1)).write().step()).isEqualTo(new Action.AwaitEvents(table.now));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTableThatFlinkCannotWriteFails(boolean cdcComplete) {
        AccreteException failure = AccreteException.broken("the bucket is gone", "restore it");
        table.engines.deployment = new Deployment(table.git, true, true, failure);
        table.write().engines.cdcComplete = cdcComplete;
        assertThat(table.upTo(Action.Fail.class).failure()).isSameAs(failure);
    }

    @Test
    void aCdcTableThatWasAlteredFromOutsideIsDeployedAgain() {
        table.engines.cdc = null;
        assertThat(table.plan().action()).isEqualTo(new Action.Redeploy());
    }

    @Test
    void aMergeWhoseKeyIsRejectedHoldsTheTableWhereItWas() {
        Watermark before = table.engines.watermark;
        table.write().engines.badKey = "a zero date is in the key";
        assertThat(table.steps()).containsExactly("Merge", "SetHold");
        table.assertSettlesHeld(Rule.NO_KEY);
        assertThat(table.reported.findings().get(0).message()).isEqualTo("a zero date is in the key");
        assertThat(table.engines.watermark).isEqualTo(before);
    }

    @Test
    void aTableWhoseKeyWasRejectedStaysHeldAsMoreRowsCome() {
        table.write().engines.badKey = "a zero date is in the key";
        table.settle().write();
        assertThat(table.plan().state()).isEqualTo(State.HELD);
    }
}
