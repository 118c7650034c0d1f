package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.settings.Upkeep;
import dev.accrete.core.text.Span;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.LakeFacts;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepTest {
    private static final Requests WITH_TURN = new Requests(0, null, 0, true, false, null);

    private final Scenario table = Scenario.current();

    @ParameterizedTest
    @CsvSource({
        "BARE, P30D, Rest",
        "ORDINARY, PT23H, Rest",
        "ORDINARY, PT25H, QueueForUpkeep",
        "FRAGMENTED, PT4M, Rest",
        "FRAGMENTED, PT6M, QueueForUpkeep"
    })
    void upkeepIsDueByTheFilesAndTheTimeSinceTheLast(LakeFacts.Files files, Duration since, String action) {
        table.requests = Requests.NONE;
        Plan plan = aged(files, since).plan();
        assertThat(plan.action().getClass().getSimpleName()).isEqualTo(action);
        assertThat(plan.state()).isEqualTo(State.CURRENT);
    }

    @ParameterizedTest
    @CsvSource({"PT6M, false", "PT25H, true"})
    void upkeepIsThoroughOnlyOnceInEachInterval(Duration since, boolean thorough) {
        assertThat(aged(LakeFacts.Files.FRAGMENTED, since).step())
                .isEqualTo(new Action.Maintain(Upkeep.DEFAULT, thorough, 0));
        assertThat(table.steps()).isEmpty();
    }

    @Test
    void aDeadlineForErasureMakesUpkeepSoonerAndAlwaysThorough() {
        table.sink("erase-within: 8h").settle();
        assertThat(aged(LakeFacts.Files.FRAGMENTED, Duration.ofMinutes(1))
                        .plan()
                        .action())
                .isEqualTo(new Action.Maintain(
                        new Upkeep(Span.parse("1h"), Span.parse("2h"), 400, Span.parse("2h"), Span.parse("8h")),
                        true,
                        0));
    }

    @Test
    void upkeepThatIsAskedForWaitsForATurnAndAnswersAllWhoAsked() {
        table.requests = new Requests(0, null, 2, false, false, null);
        assertThat(table.plan().action()).isEqualTo(new Action.AwaitTurn(false));
        table.requests = new Requests(0, null, 2, true, false, null);
        assertThat(table.plan().action()).isEqualTo(new Action.Maintain(Upkeep.DEFAULT, true, 2));
    }

    @Test
    void aTableInLineForUpkeepGoesOnMerging() {
        table.requests = Requests.NONE;
        aged(LakeFacts.Files.ORDINARY, Duration.ofDays(2)).step();
        assertThat(table.write().step()).isInstanceOf(Action.Merge.class);
        assertThat(table.step()).isEqualTo(new Action.QueueForUpkeep());
    }

    @Test
    void aTableThatIsWokenForItsUpkeepDoesThatBeforeItsMerge() {
        table.requests = Requests.NONE;
        aged(LakeFacts.Files.ORDINARY, Duration.ofDays(2)).step();
        table.requests = WITH_TURN;
        assertThat(table.write().steps()).containsExactly("Maintain", "Merge");
    }

    @Test
    void aTableIsTidiedAfterEveryFewCommitsAndNeedsNoTurnForThat() {
        table.requests = Requests.NONE;
        table.engines.commits = 7;
        assertThat(table.steps()).isEmpty();

        table.engines.commits = 8;
        assertThat(table.plan().state()).isEqualTo(State.CURRENT);
        assertThat(table.steps()).containsExactly("Tidy");

        table.engines.commits = 15;
        assertThat(table.steps()).isEmpty();
        table.engines.commits = 17;
        assertThat(table.write().steps()).containsExactly("Merge", "Tidy");
    }

    @Test
    void theFilesOfABacklogAreTidiedBeforeSparkIsAskedFor() {
        table.engines.commits = 37;

        assertThat(aged(LakeFacts.Files.FRAGMENTED, Duration.ofMinutes(6)).steps())
                .containsExactly("Tidy", "Maintain");
    }

    @Test
    void aHeldTableIsNotTidied() {
        table.alter(Ddl.TRUNCATE).settle().engines.commits = 8;

        assertThat(table.steps()).isEmpty();
    }

    @Test
    void aHeldTableHasItsUpkeepAndStaysHeld() {
        table.alter(Ddl.TRUNCATE).settle();
        Plan plan = aged(LakeFacts.Files.ORDINARY, Duration.ofDays(2)).plan();
        assertThat(plan.action()).isInstanceOf(Action.Maintain.class);
        assertThat(plan.state()).isEqualTo(State.HELD);
        assertThat(plan.findings()).extracting(Finding::rule).containsExactly(Rule.REMOVE_ROWS);
    }

    @Test
    void upkeepWhichDropsStagingTablesWaitsForTheEndOfARead() {
        aged(LakeFacts.Files.FRAGMENTED, Duration.ofDays(2));
        assertThat(table.reonboard().steps()).containsOnlyOnce("Maintain").endsWith("Publish", "Maintain");
    }

    private Scenario aged(LakeFacts.Files files, Duration sinceUpkeep) {
        table.engines.files = files;
        table.engines.maintainedAt = table.now.minus(sinceUpkeep);
        return table;
    }
}
