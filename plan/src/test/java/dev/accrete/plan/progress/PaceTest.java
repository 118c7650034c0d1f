package dev.accrete.plan.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.plan.Scenario;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaceTest {
    private static final Instant NOW = Scenario.START;
    private static final Duration INTERVAL = Duration.ofMinutes(15);

    @ParameterizedTest
    @CsvSource({
        "AGAIN, 0, PT0S, PT9S, PT0S",
        "WAIT, 1, PT0S, PT0S, PT0.2S",
        "WAIT, 3, PT0S, PT0S, PT0.6S",
        "WAIT, 99, PT0S, PT0S, PT1S",
        "WAIT, 1, PT0S, PT9S, PT9S",
        "TURN, 0, PT0S, PT0S, PT2M",
        "RELOAD, 0, PT0S, PT0S, PT2S",
        "RELOAD, 0, PT0S, PT9S, PT9S",
        "REST, 0, PT0S, PT0S, PT15M",
        "REST, 0, PT5M, PT0S, PT10M",
        "REST, 0, PT1H, PT0S, PT90S"
    })
    void thePauseFollowsHowTheStepEnded(
            Outcome.Next next, int waits, Duration busy, Duration leastPoll, Duration pause) {
        assertThat(new Pace(NOW, INTERVAL, leastPoll).wakeAt(next, waits, NOW.minus(busy)))
                .isEqualTo(NOW.plus(pause));
    }

    @Test
    void aTableInLineWakesForItsNextMerge() {
        assertThat(new Pace(NOW, Duration.ofSeconds(5), Duration.ZERO).wakeAt(Outcome.Next.TURN, 0, NOW))
                .isEqualTo(NOW.plusSeconds(5));
    }

    @ParameterizedTest
    @CsvSource({"PT44S, PT1H, true", "PT46S, PT14S, true", "PT46S, PT16S, false", "PT16M, PT1S, false"})
    void aNewTableWaitsForABacklogThatMovesButNotPastItsInterval(
            Duration sinceStart, Duration sinceMark, boolean waits) {
        assertThat(new Pace(NOW, INTERVAL, Duration.ZERO).waitsForBacklog(NOW.minus(sinceStart), NOW.minus(sinceMark)))
                .isEqualTo(waits);
    }

    @ParameterizedTest
    @CsvSource({
        "'', '', PT15M",
        "merge-interval: 1m, '', PT1M",
        "merge-interval: 1m, merge-interval: 2h, PT2H",
        "upkeep: {interval: 10m}, '', PT10M",
        "'', erase-within: 40m, PT5M"
    })
    void theIntervalIsTheTablesOrTheProjectsUnlessUpkeepIsSooner(String project, String sink, Duration interval) {
        TableFacts facts = Scenario.current().configure(project).sink(sink).facts();
        assertThat(Pace.interval(facts.settings(), facts.table())).isEqualTo(interval);
    }
}
