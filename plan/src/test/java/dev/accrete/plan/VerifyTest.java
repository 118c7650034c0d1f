package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Rule;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VerifyTest {
    private final Scenario table = Scenario.current();

    @Test
    void aTableIsNotVerifiedUnlessThatIsAskedForOrScheduled() {
        assertThat(table.later(Duration.ofDays(365)).steps()).isEmpty();
    }

    @Test
    void theTableAndTheReadAreComparedAtTheSameMark() {
        ask(false);
        assertThat(table.upTo(Action.ReadRanges.class).kind()).isEqualTo(ReadKind.VERIFY);
        assertThat(table.write().step()).isInstanceOf(Action.Merge.class);
        Action.Verify verify = table.upTo(Action.Verify.class);
        assertThat(verify.request()).isEqualTo("asked");
        assertThat(verify.repair()).isNull();
        assertThat(verify.rows().changes().through())
                .isEqualTo(table.engines.watermark.position())
                .isEqualTo(table.mark());
    }

    @Test
    void aRepairWouldReplaceTheRowsAndNothingElse() {
        ask(true);
        Action.Verify verify = table.upTo(Action.Verify.class);
        assertThat(verify.repair())
                .isEqualTo(new Action.Publish(
                        Action.Publish.Mode.REPLACE,
                        verify.rows(),
                        null,
                        table.git,
                        Map.of(),
                        table.engines.watermark,
                        table.engines.applied));
    }

    @Test
    void aTableInLineForAVerificationIsCurrentAndKeepsNoSyncWaiting() {
        table.requests = new Requests(0, new Requests.Verify("asked", false), 0, false, false, null);
        table.upTo(Action.AwaitTurn.class);
        assertThat(table.plan().state()).isEqualTo(State.CURRENT);
        assertThat(table.plan().settled()).isTrue();
    }

    @Test
    void aHeldTableIsNotVerified() {
        ask(true);
        assertThat(table.alter(Ddl.TRUNCATE).steps()).containsExactly("SetHold");
    }

    @Test
    void aScheduledVerificationComesOnceInEachIntervalAndRepairsNothing() {
        assertThat(table.configure("verify-interval: 1d").steps()).containsExactly("NoteVerified");
        assertThat(table.later(Duration.ofHours(23)).steps()).isEmpty();
        assertThat(table.later(Duration.ofHours(2)).upTo(Action.Verify.class).repair())
                .isNull();
        assertThat(table.steps()).containsExactly("Verify");
    }

    @Test
    void aTableWithAnApprovedCascadeIsRepairedEveryHour() {
        table.approve(Rule.FOREIGN_KEY_CASCADE, null).alter(Ddl.ADD_CASCADE).assertSettlesCurrent();
        assertThat(table.later(Duration.ofMinutes(59)).steps()).isEmpty();
        assertThat(table.later(Duration.ofMinutes(2)).upTo(Action.Verify.class).repair())
                .isNotNull();
    }

    private void ask(boolean repair) {
        table.requests = new Requests(0, new Requests.Verify("asked", repair), 0, true, false, null);
    }
}
