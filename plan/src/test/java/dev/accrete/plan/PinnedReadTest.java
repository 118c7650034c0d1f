package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Dialect;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Tables whose rows the log alone cannot bring to one state: those that cascades reach, and those with no key. */
class PinnedReadTest {
    private final Scenario table = Scenario.current();

    @Test
    void aForeignKeyFlowsAndACascadeIsFollowedByAReadWithNoTag() {
        assertThat(table.alter(Ddl.ADD_CASCADE).write().steps()).containsExactly("Merge");
        assertThat(table.cascade().upTo(Action.Publish.class).mode()).isEqualTo(Action.Publish.Mode.REREAD);
        table.assertSettlesCurrent();
    }

    @Test
    void afterALaterCascadeTheReadStandsAtItsOwnPlaceAndTheNextWaitsUnlessASyncAsks() {
        table.cascade().upTo(Action.AwaitReadEnd.class);
        Position read = table.mark();
        table.later(Duration.ofSeconds(9)).write().cascade().settle();
        assertThat(table.engines.watermark.position()).isEqualTo(read);
        assertThat(table.reported.state()).isEqualTo(State.EVOLVING);

        assertThat(table.later(Duration.ofSeconds(30)).steps()).isEmpty();
        table.requests = new Requests(table.facts().mark().serial(), null, 0, true, false, null);
        table.assertSettlesCurrent();
    }

    @Test
    void aReadThatACascadeOvertakesStartsAgainInOneSnapshot() {
        table.reonboard().upTo(Action.Publish.class);
        assertThat(table.cascade().steps()).startsWith("BeginRead", "ReadRanges");
    }

    @Test
    void aHeldTableStopsBeforeTheCascadeOrTheStatementWhicheverIsFirst() {
        Position before = table.write().mark();
        table.alter(Ddl.drop("note")).cascade().assertSettlesHeld(Rule.DROP_COLUMN);
        assertThat(table.engines.watermark.position()).isEqualTo(before);
        table.approve(Rule.DROP_COLUMN, "note").assertSettlesCurrent();

        before = table.mark();
        table.cascade().alter(Ddl.drop("n")).assertSettlesHeld(Rule.DROP_COLUMN);
        assertThat(table.engines.watermark.position()).isEqualTo(before);
    }

    @Test
    void anApprovedCascadeIsLeftToRepairs() {
        assertThat(table.approve(Rule.FOREIGN_KEY_CASCADE, null)
                        .cascade()
                        .write()
                        .steps())
                .containsExactly("Deploy", "Merge");
    }

    @Test
    void aBagIsReadWholeForItsFirstRowsAndForANewColumnsValues() {
        Scenario bag = new Scenario(Dialect.POSTGRES).sink("key: none").attach();
        assertThat(bag.steps()).contains("Publish").doesNotContain("PublishLoad", "CheckRead");

        Action.Publish fill = bag.alter(Ddl.addWithConstant("tier bigint!")).upTo(Action.Publish.class);
        assertThat(fill.mode()).isEqualTo(Action.Publish.Mode.REREAD);
        assertThat(fill.rows().forward()).isFalse();
        bag.assertSettlesCurrent();
    }

    @Test
    void aBagStopsAtAChangeInReview() {
        Scenario bag =
                new Scenario(Dialect.MYSQL).sink("key: none").attach().settle().configure("rollout: review");
        Position before = bag.write().mark();
        bag.alter(Ddl.add("tier bigint")).write().settle();
        assertThat(bag.engines.watermark.reached()).isEqualTo(before);
    }
}
