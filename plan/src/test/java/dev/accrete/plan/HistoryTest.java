package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.state.Gap;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.Requests;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Kept deletes and the history table. */
class HistoryTest {
    private final Scenario table =
            new Scenario(Dialect.MYSQL).sink("history: true").attach().settle();

    /** Leaves the history one merge behind. */
    private Scenario lagging() {
        table.write().settle();
        assertThat(table.write().steps()).containsExactly("Merge");
        return table;
    }

    @Test
    void itStartsWithTheRowsThatTheTableHas() {
        Scenario live = Scenario.current().sink("history: true");
        assertThat(live.upTo(Action.ReconcileHistory.class).gap()).isNull();
        assertThat(live.settle().engines.history.watermark()).isEqualTo(live.engines.watermark);
    }

    @Test
    void itFollowsOnceAMinuteAndAtEverySync() {
        assertThat(lagging().later(Duration.ofMinutes(1)).steps()).containsExactly("AppendHistory");
        assertThat(table.write().steps()).containsExactly("Merge");
        table.moveMark().requests = new Requests(table.facts().mark().serial(), null, 0, true, false, null);
        assertThat(table.steps()).containsExactly("AppendHistory");
    }

    @Test
    void itStopsWhereAHoldDoesAndThenTakesTheNewColumns() {
        lagging().alter(Ddl.rename("note", "remark")).write().assertSettlesHeld(Rule.RENAME_COLUMN);
        assertThat(table.engines.history.watermark()).isEqualTo(table.engines.watermark);
        assertThat(table.approve(Rule.RENAME_COLUMN, "note").steps())
                .containsSubsequence("Evolve", "AlignHistory")
                .doesNotContain("ReconcileHistory");
    }

    @Test
    void aRebuildLeavesAGapFromTheLastMerge() {
        Instant merged = lagging().now;
        Gap gap = table.write().reonboard().upTo(Action.ReconcileHistory.class).gap();
        assertThat(gap).isEqualTo(Gap.between(merged.toEpochMilli(), table.engines.watermark.time()));
    }

    @Test
    void aGapInTheLogStartsAtTheLastBoundaryAndNotWhenItWasFound() {
        Instant lastKnown = table.write().now;
        table.later(Duration.ofHours(1)).alter(Ddl.PURGED_LOG).assertSettlesHeld(Rule.INCOMPLETE_LOG);
        assertThat(table.reonboard().upTo(Action.ReconcileHistory.class).gap().from())
                .isEqualTo(lastKnown.toString());
    }

    @Test
    void itIsLevelBeforeAnExclusionTakesValuesOutOfItsEvents() {
        lagging().sink("{history: true, columns: {note: {exclude: true}}}").reonboard();
        table.upTo(Action.Deploy.class);
        assertThat(table.engines.history.watermark()).isEqualTo(table.engines.watermark);
    }

    @Test
    void aDefaultLeavesNoGap() {
        lagging().alter(Ddl.addWithConstant("tier int"));
        assertThat(table.upTo(Action.ReconcileHistory.class).gap()).isNull();
    }

    @Test
    void eventsThatCannotBeAddedLeaveAGap() {
        Action append = lagging().later(Duration.ofMinutes(1)).upTo(Action.AppendHistory.class);
        table.cache = table.cache.after(append, new Result.HistoryRejected(table.engines.history.watermark()));
        assertThat(table.upTo(Action.ReconcileHistory.class).gap()).isNotNull();
    }

    @Test
    void keptDeletesComeInPlaceAndGoOnlyWithAnApproval() {
        Scenario kept = Scenario.current().sink("deletes: keep");
        assertThat(kept.steps()).contains("Trial", "Evolve").doesNotContain("Publish");
        kept.sink("").assertSettlesHeld(Rule.REMOVE_ROWS);
        assertThat(kept.approve(Rule.REMOVE_ROWS, null).steps()).contains("Publish");
    }

    @Test
    void aTruncateOfKeptDeletesIsARebuildWhichMarksTheRows() {
        Scenario kept = Scenario.current().sink("deletes: keep").settle();
        assertThat(kept.alter(Ddl.TRUNCATE).approve(Rule.REMOVE_ROWS, null).steps())
                .contains("Publish")
                .doesNotContain("Evolve");
    }

    @Test
    void bothNeedTheTablesOwnKey() {
        table.sink("{history: true, key: none}").assertSettlesHeld(Rule.UNUSABLE_SETTING);
        Scenario.current().sink("{deletes: keep, key: [id]}").assertSettlesHeld(Rule.UNUSABLE_SETTING);
    }
}
