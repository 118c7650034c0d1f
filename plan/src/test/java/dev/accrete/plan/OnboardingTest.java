package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Dialect;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.Deployment;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class OnboardingTest {
    private final Scenario table = new Scenario(Dialect.MYSQL);

    @Test
    void nothingIsCreatedUntilCaptureFollowsTheTable() {
        Plan plan = table.moveMark().plan();
        assertThat(plan.action()).isEqualTo(new Action.AwaitCapture());
        assertThat(plan.state()).isEqualTo(State.PENDING);
        assertThat(plan.settled()).isFalse();
    }

    @Test
    void theTablesAndFlinkComeBeforeTheRead() {
        assertThat(table.attach().steps())
                .containsExactly("CreateTables", "Deploy", "BeginRead", "ReadRanges", "AwaitReadEnd", "PublishLoad");
        table.assertSettlesCurrent();
    }

    @Test
    void aKeyThatTheSourceDoesNotEnforceIsReadIntoAStagingTable() {
        assertThat(table.sink("key: [amount]")
                        .attach()
                        .upTo(Action.BeginRead.class)
                        .kind())
                .isEqualTo(ReadKind.READ);
        assertThat(table.steps()).endsWith("AwaitReadEnd", "Publish");
    }

    @Test
    void aStagedReadIsCheckedFirstIfTheLogHasNoOldRows() {
        assertThat(new Scenario(Dialect.POSTGRES).sink("buckets: 128").attach().steps())
                .endsWith("AwaitReadEnd", "CheckRead", "Publish");
    }

    @Test
    void theRowsAreReadWhileFlinkStartsAndPublishedOnceItRuns() {
        table.attach().upTo(Action.BeginRead.class);
        table.engines.deployment = new Deployment(table.git, true, false, null);

        table.upTo(Action.AwaitDeployment.class);
        assertThat(table.engines.reads.get(ReadKind.LOAD).progress().done()).isTrue();
        assertThat(table.plan().state()).isEqualTo(State.BOOTSTRAPPING);
    }

    @Test
    void theLogSinceTheReadBeganIsAppliedOverIt() {
        Position began = table.attach().write().mark();
        table.upTo(Action.ReadRanges.class);
        Action.PublishLoad publish = table.write().upTo(Action.PublishLoad.class);

        assertThat(publish.events()).isEqualTo(new LogRange(table.git, began, table.mark()));
        assertThat(publish.watermark()).isEqualTo(new Watermark(table.mark(), 1, table.now.toEpochMilli(), null));
    }

    @Test
    void aReadIsNotPublishedBeforeTheJournalReachesItsEnd() {
        Action.AwaitReadEnd end = table.attach().upTo(Action.AwaitReadEnd.class);
        table.cache = table.cache.after(
                end, new Result.ReadEnded(end.read(), table.journal.mark().serial() + 1));
        assertThat(table.plan().action()).isEqualTo(new Action.AwaitCapture());
        assertThat(table.moveMark().plan().action()).isInstanceOf(Action.PublishLoad.class);
    }

    @Test
    void aReadIsNotPublishedBeforeTheCdcTableHasItsLog() {
        table.attach().upTo(Action.PublishLoad.class);
        table.write().engines.cdcComplete = false;
        assertThat(table.plan().action()).isInstanceOf(Action.AwaitEvents.class);
    }

    @Test
    void aReadResumesAfterAStop() {
        table.attach().upTo(Action.ReadRanges.class);
        table.engines.stage(ReadKind.LOAD, new ReadProgress(List.of("7"), "", 2_000, 10_000, false));
        assertThat(table.write().forget().steps()).containsExactly("ReadRanges", "AwaitReadEnd", "PublishLoad");
    }

    @Test
    void aReadTellsHowFarItIsAndHowLongIsLeft() {
        Action ranges = table.attach().upTo(Action.ReadRanges.class);
        table.engines.stage(ReadKind.LOAD, new ReadProgress(List.of("7"), "", 2_000, 10_000, false));
        assertThat(table.plan().reason()).isEqualTo("reading: 2,000 rows");
        table.cache = table.cache.after(ranges, new Result.RangesRead(1_000, Duration.ofSeconds(30)));
        assertThat(table.plan().reason()).isEqualTo("reading: 2,000 rows of about 10,000, about 4m left");
    }

    @Test
    void aChangeThatFlowsDoesNotRestartTheRead() {
        table.attach().upTo(Action.AwaitReadEnd.class);
        assertThat(table.alter(Ddl.add("tier bigint")).steps())
                .containsExactly("Commit", "Deploy", "Evolve", "AwaitReadEnd", "PublishLoad");
        table.assertSettlesCurrent();
    }

    @Test
    void anyOtherChangeRestartsTheReadAndNeedsNoApproval() {
        table.attach().upTo(Action.AwaitReadEnd.class);
        assertThat(table.alter(Ddl.TRUNCATE).steps())
                .containsExactly("BeginRead", "ReadRanges", "AwaitReadEnd", "PublishLoad");
    }

    @Test
    void aFailoverRestartsTheRead() {
        table.attach().upTo(Action.PublishLoad.class);
        assertThat(table.markAt(Position.of(2, 4)).plan().action()).isInstanceOf(Action.BeginRead.class);
    }

    @Test
    void aGapInTheTopicRestartsTheRead() {
        table.attach().upTo(Action.PublishLoad.class);
        table.engines.gap = table.write().mark();
        assertThat(table.upTo(Action.BeginRead.class).purpose().from()).isEqualTo(table.mark());
    }

    @Test
    void aLoadThatTheLogCannotCompleteStartsOver() {
        Scenario postgres = new Scenario(Dialect.POSTGRES).attach();
        postgres.engines.readSuffices = false;
        postgres.upTo(Action.PublishLoad.class);
        postgres.step();
        postgres.engines.readSuffices = true;

        assertThat(postgres.steps()).containsExactly("BeginRead", "ReadRanges", "AwaitReadEnd", "PublishLoad");
    }

    @Test
    void soDoesAStagedRead() {
        Scenario postgres = Scenario.current(Dialect.POSTGRES).reonboard();
        postgres.engines.readSuffices = false;
        postgres.upTo(Action.CheckRead.class);
        postgres.step();
        postgres.engines.readSuffices = true;

        assertThat(postgres.steps()).containsExactly("BeginRead", "ReadRanges", "AwaitReadEnd", "CheckRead", "Publish");
    }

    @Test
    void aChangeThatTheLoadedRowsCannotFollowGivesWayToAStagedRead() {
        table.attach().upTo(Action.AwaitReadEnd.class);

        assertThat(table.alter(Ddl.drop("note")).upTo(Action.BeginRead.class).kind())
                .isEqualTo(ReadKind.READ);
        table.assertSettlesCurrent();
    }

    @Test
    void aKeyThatTheCodeCannotHoldIsNoHoldUntilTheJournalHasCaughtUp() {
        table.attach().engines.badKey = "id is too large";
        table.upTo(Action.AwaitReadEnd.class);
        table.engines.badKey = null;

        assertThat(table.alter(Ddl.add("tier bigint")).steps())
                .doesNotContain("SetHold")
                .endsWith("PublishLoad");
    }

    @Test
    void aTableThatLosesItsKeyIsHeldUnread() {
        assertThat(table.attach().alter(Ddl.primaryKey()).steps()).doesNotContain("BeginRead");
        table.assertSettlesHeld(Rule.NO_KEY);
    }

    @Test
    void aReadWhoseKeyIsRejectedLeavesTheTableHeldAndEmpty() {
        table.attach().engines.badKey = "two rows have id 1";
        table.assertSettlesHeld(Rule.NO_KEY);
        assertThat(table.engines.watermark).isNull();
    }
}
