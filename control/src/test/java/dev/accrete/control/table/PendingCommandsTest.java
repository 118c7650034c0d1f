package dev.accrete.control.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.AccreteException;
import dev.accrete.plan.facts.Requests;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PendingCommandsTest {
    private static final String TABLE = "shop.orders";
    private static final VerifyReport REPORT = new VerifyReport(TABLE, null, true, null);

    private final PendingCommands commands = new PendingCommands();

    @Test
    void aPatientTableIsStartingUntilCaptureFirstCatchesUp() {
        assertThat(commands.asRequests(false, false)).isEqualTo(Requests.NONE);
        assertThat(commands.asRequests(true, true)).isEqualTo(new Requests(0, null, 0, true, true, null));
        commands.caughtUp(5, false);
        assertThat(commands.asRequests(false, true)).isEqualTo(new Requests(5, null, 0, false, false, null));
    }

    @ParameterizedTest
    @CsvSource({"9, true, 9", "9, false, 5", "3, true, 5"})
    void onlyAnUrgentLaterMarkMovesTheGoal(long serial, boolean urgent, long goal) {
        commands.caughtUp(5, false);
        commands.caughtUp(serial, urgent);
        assertThat(requests().goal()).isEqualTo(goal);
    }

    @Test
    void verificationsAreAnsweredOneAtATimeInOrder() {
        CompletableFuture<VerifyReport> first = commands.verify(false);
        CompletableFuture<VerifyReport> second = commands.verify(true);
        assertThat(requests().verify().repair()).isFalse();
        commands.verified(requests().verify().id(), REPORT);
        assertThat(first).isCompletedWithValue(REPORT);
        assertThat(second).isNotDone();
        assertThat(requests().verify().repair()).isTrue();
    }

    @Test
    void aScheduledVerificationAnswersNoCommand() {
        CompletableFuture<VerifyReport> asked = commands.verify(false);
        commands.verified("after yesterday", REPORT);
        assertThat(asked).isNotDone();
    }

    @Test
    void anUpkeepAnswersOnlyThoseWhoAskedBeforeItWasPlanned() {
        CompletableFuture<Void> early = commands.maintain();
        int planned = requests().upkeeps();
        CompletableFuture<Void> late = commands.maintain();
        commands.maintained(planned);
        assertThat(early).isCompleted();
        assertThat(late).isNotDone();
        assertThat(requests().upkeeps()).isOne();
    }

    @Test
    void skippingAnswersEveryVerificationAndNoUpkeep() {
        List<CompletableFuture<VerifyReport>> asked = List.of(commands.verify(false), commands.verify(true));
        CompletableFuture<Void> upkeep = commands.maintain();
        commands.skipVerifications(TABLE, "it is held");
        assertThat(asked).allSatisfy(report -> assertThat(report).isCompletedWithValue(skipped("it is held")));
        assertThat(upkeep).isNotDone();
    }

    @Test
    void aFailureAnswersTheCommandsThatWaitAndNoLaterOne() {
        CompletableFuture<VerifyReport> verification = commands.verify(false);
        CompletableFuture<Void> upkeep = commands.maintain();
        commands.abandon(TABLE, AccreteException.broken("the catalog is down", "start it"));
        assertThat(verification).isCompletedWithValue(skipped("the catalog is down"));
        assertThat(upkeep.handle((done, failure) -> failure.getMessage()))
                .isCompletedWithValue("shop.orders: the catalog is down");
        assertThat(commands.maintain()).isNotDone();
    }

    @Test
    void aTableThatHasLeftAnswersEarlierAndLaterCommands() {
        CompletableFuture<Void> earlier = commands.maintain();
        commands.close(TABLE);
        assertThat(earlier).isCompletedExceptionally();
        assertThat(commands.maintain()).isCompletedExceptionally();
        assertThat(commands.verify(false)).isCompletedWithValue(skipped("it was offboarded"));
        assertThat(requests()).isEqualTo(Requests.NONE);
    }

    private Requests requests() {
        return commands.asRequests(false, false);
    }

    private static VerifyReport skipped(String why) {
        return new VerifyReport(TABLE, null, false, why);
    }
}
