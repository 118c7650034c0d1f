package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.AccreteException;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.State;
import org.junit.jupiter.api.Test;

class DoubtTest {
    private static final Activity.Failure SILENT = Activity.Failure.of(AccreteException.broken("silent", "look"));

    @Test
    void aCurrentTableFailsAndKeepsItsFreshness() {
        Activity current = Scenario.current().reported;
        Activity shown = current.inDoubt(SILENT);
        assertThat(shown.state()).isEqualTo(State.FAILED);
        assertThat(shown.error()).isEqualTo(SILENT);
        assertThat(shown.asOf()).isEqualTo(current.asOf());
    }

    @Test
    void aHeldTableKeepsItsWayOut() {
        Activity held = Scenario.current().alter(Ddl.TRUNCATE).settle().reported;
        assertThat(held.state()).isEqualTo(State.HELD);
        assertThat(held.inDoubt(SILENT)).isEqualTo(held);
    }
}
