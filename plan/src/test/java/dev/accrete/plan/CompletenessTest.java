package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.plan.facts.Requests;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class CompletenessTest {
    private final Scenario table = Scenario.current();

    /** The source's clock is read, and capture's mark will be this many further on. */
    private Instant ask(int marksToCome, Duration slack) {
        long serial = table.facts().mark().serial() + marksToCome;
        table.requests = new Requests(0, null, 0, true, false, new Requests.Moment(serial, table.now, slack));
        return table.now;
    }

    @Test
    void theTimeIsNotedOnlyAfterTheMergeToItsMark() {
        Instant asked = ask(1, Duration.ZERO);
        assertThat(table.steps()).isEmpty();
        assertThat(table.write().steps()).containsExactly("Merge", "NoteComplete");
        assertThat(table.engines.completeThrough).isEqualTo(asked);
        assertThat(table.write().steps()).as("further merges cost no more").containsExactly("Merge");
    }

    @Test
    void anIdleTableMovesOnOnceItsSlackIsUsedUp() {
        ask(0, Duration.ofMinutes(1));
        assertThat(table.steps()).containsExactly("NoteComplete");
        table.later(Duration.ofSeconds(40));
        ask(0, Duration.ofMinutes(1));
        assertThat(table.steps()).isEmpty();
        table.later(Duration.ofSeconds(40));
        ask(0, Duration.ofMinutes(1));
        assertThat(table.steps()).containsExactly("NoteComplete");
    }

    @Test
    void aHeldTableIsCompleteUpToItsStatement() {
        Instant dropped = table.write().alter(Ddl.drop("note")).now;
        table.write();
        ask(0, Duration.ZERO);
        assertThat(table.settle().engines.completeThrough).isEqualTo(dropped);
    }

    @Test
    void theTimeAtWhichAGapWasFoundSaysNothing() {
        table.alter(Ddl.PURGED_LOG);
        ask(0, Duration.ZERO);
        assertThat(table.settle().engines.completeThrough).isEqualTo(Instant.EPOCH);
    }
}
