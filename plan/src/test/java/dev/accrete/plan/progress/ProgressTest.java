package dev.accrete.plan.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.plan.Plan;
import dev.accrete.plan.Scenario;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ProgressTest {
    private static final Instant NOW = Scenario.START;
    private static final Pace PACE = new Pace(NOW, Duration.ofMinutes(15), Duration.ZERO);
    private static final long REVISION = 7;
    private static final Requests WITH_TURN = new Requests(0, null, 0, true, false, null);
    private static final Action FAILING = new Action.RecordAudit();

    private final Scenario table = Scenario.current();
    private final AccreteException broken = AccreteException.broken("the catalog is down", "start it");
    private Progress progress = Progress.start(Activity.PENDING, NOW);

    @Test
    void aNewTableIsDueAndHasReachedNothing() {
        assertThat(isDue(Requests.NONE)).isTrue();
        assertThat(progress.hasReached(0, REVISION)).isFalse();
    }

    @Test
    void newRowsDoNotWakeATableBeforeItsMergeIsDue() {
        rest();
        table.write();
        assertThat(progress.isDue(view(), Requests.NONE, NOW.plusSeconds(899))).isFalse();
        assertThat(progress.isDue(view(), Requests.NONE, NOW.plusSeconds(900))).isTrue();
    }

    @Test
    void aSchemaEventWakesARestingTable() {
        rest();
        table.addIndex();
        assertThat(isDue(Requests.NONE)).isTrue();
    }

    @Test
    void aSyncWakesATableOnlyForAMarkThatItHasNotSeen() {
        rest();
        assertThat(isDue(new Requests(view().serial(), null, 0, false, false, null)))
                .isFalse();
        assertThat(isDue(new Requests(view().serial() + 1, null, 0, false, false, null)))
                .isTrue();
    }

    static Stream<Requests> commands() {
        return Stream.of(
                new Requests(99, null, 0, false, false, null),
                new Requests(0, new Requests.Verify("asked", false), 0, false, false, null),
                new Requests(0, null, 1, false, false, null));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void aCommandWakesARestingTableButDoesNotHurryOneThatWaits(Requests command) {
        rest();
        assertThat(isDue(command)).isTrue();
        act(new Action.AwaitDeployment(), Outcome.WAITING);
        assertThat(isDue(command)).isFalse();
    }

    @Test
    void aTurnOrAnEditWakesATableInLine() {
        act(new Action.AwaitTurn(false), Outcome.IN_LINE);
        assertThat(isDue(Requests.NONE)).isFalse();
        assertThat(isDue(WITH_TURN)).isTrue();
        assertThat(progress.isDue(View.of(REVISION + 1, table.journal(), Scenario.ORDERS.name()), Requests.NONE, NOW))
                .isTrue();
    }

    @Test
    void waitsInARowGrowLongerUntilSomethingIsDone() {
        act(new Action.AwaitCapture(), Outcome.WAITING);
        act(new Action.AwaitCapture(), Outcome.WAITING);
        assertThat(progress.timing().wakeAt()).isEqualTo(NOW.plusMillis(400));
        act(new Action.CreateTables(), Outcome.DONE);
        act(new Action.AwaitCapture(), Outcome.WAITING);
        assertThat(progress.timing().wakeAt()).isEqualTo(NOW.plusMillis(200));
    }

    static Stream<Arguments> stepsAndTheirJournals() {
        return Stream.of(
                arguments(new Action.CreateTables(), Outcome.DONE, Requests.NONE, true),
                arguments(new Action.AwaitEvents(NOW), Outcome.WAITING, Requests.NONE, true),
                arguments(new Action.AwaitTurn(true), Outcome.IN_LINE, WITH_TURN, true),
                arguments(new Action.AwaitTurn(true), Outcome.IN_LINE, Requests.NONE, false),
                arguments(new Action.AwaitCapture(), Outcome.WAITING, Requests.NONE, false),
                arguments(new Action.AwaitReadEnd(1), Outcome.DONE, Requests.NONE, false),
                arguments(new Action.Rest(), Outcome.RESTING, Requests.NONE, false));
    }

    @ParameterizedTest
    @MethodSource("stepsAndTheirJournals")
    void aBusyTableKeepsItsJournalUntilItNeedsANewer(Action action, Outcome outcome, Requests requests, boolean keeps) {
        Journal older = table.journal();
        act(action, outcome);
        Journal newest = table.write().journal();
        assertThat(progress.journal(newest, requests)).isSameAs(keeps ? older : newest);
    }

    @Test
    void aMarkIsReachedOnlyOnceTheRestIsTakenAndOnlyForThoseFiles() {
        long serial = view().serial();
        assertThat(progress.planned(view(), table.facts(), table.plan()).hasReached(serial, REVISION))
                .isFalse();
        rest();
        assertThat(progress.hasReached(serial, REVISION)).isTrue();
        assertThat(progress.hasReached(serial + 1, REVISION)).isFalse();
        assertThat(progress.hasReached(serial, REVISION + 1)).isFalse();
    }

    @Test
    void aMarkIsReachedAsSoonAsAVerificationIsPlanned() {
        Plan verifying = new Plan(new Action.AwaitReadEnd(1), State.CURRENT, "verifying", List.of(), true);
        assertThat(progress.planned(view(), table.facts(), verifying).hasReached(view().serial(), REVISION))
                .isTrue();
    }

    @Test
    void aRestInLineForUpkeepReachesTheMarkToo() {
        act(new Action.QueueForUpkeep(), Outcome.RESTING);
        assertThat(progress.hasReached(view().serial(), REVISION)).isTrue();
        assertThat(progress.cache().inLineForUpkeep()).isTrue();
    }

    @Test
    void anIdleTableIsAsFreshAsTheNewestMark() {
        rest();
        assertThat(asOf(table.moveMark())).isEqualTo(table.journal().mark().time());
    }

    @Test
    void aTableWithUnmergedRowsIsOnlyAsFreshAsItsLastRest() {
        rest();
        long rested = table.journal().mark().time();
        assertThat(asOf(table.write())).isEqualTo(rested);
    }

    @Test
    void aTableWithAnUnseenSchemaEventIsOnlyAsFreshAsItsLastRest() {
        rest();
        long rested = table.journal().mark().time();
        assertThat(asOf(table.addIndex())).isEqualTo(rested);
    }

    @Test
    void aFailedTableGrowsNoFresher() {
        rest();
        long rested = table.journal().mark().time();
        fail(3);
        assertThat(asOf(table.moveMark())).isEqualTo(rested);
    }

    @Test
    void theFirstTwoFailuresAreRetriedWithoutShowing() {
        rest();
        fail(2);
        assertThat(progress.activity().state()).isEqualTo(State.CURRENT);
        assertThat(progress.timing().wakeAt()).isEqualTo(NOW.plusSeconds(2));
        assertThat(progress.hasReached(99, REVISION)).isFalse();
    }

    @Test
    void theThirdFailureShowsAndAnswersTheSyncThatWaits() {
        fail(3);
        assertThat(progress.activity().state()).isEqualTo(State.FAILED);
        assertThat(progress.activity().error()).isEqualTo(Activity.Failure.of(broken));
        assertThat(progress.hasReached(99, REVISION)).isTrue();
        assertThat(isDue(new Requests(99, null, 0, false, false, null))).isFalse();
        assertThat(progress.isDue(view(), Requests.NONE, NOW.plusSeconds(4))).isTrue();
    }

    @Test
    void aTableStaysFailedUntilTheActionThatFailedSucceeds() {
        fail(3);
        act(new Action.CreateTables(), Outcome.DONE);
        assertThat(progress.activity().state()).isEqualTo(State.FAILED);
        act(FAILING, Outcome.DONE);
        assertThat(progress.activity().state()).isEqualTo(State.EVOLVING);
        assertThat(progress.activity().error()).isNull();
    }

    @Test
    void anEngineThatIsStartingIsNoFailureOfTheTable() {
        rest();
        progress = progress.postponed(view(), PACE).postponed(view(), PACE).postponed(view(), PACE);
        assertThat(progress.failures().count()).isZero();
        assertThat(progress.timing().next()).isEqualTo(Outcome.Next.WAIT);
    }

    @Test
    void whatAnActionFoundIsKeptForTheNextStep() {
        Result.ReadEnded ended = new Result.ReadEnded(1, 5);
        act(new Action.AwaitReadEnd(1), Outcome.found(ended));
        assertThat(progress.cache().find(Result.ReadEnded.class)).contains(ended);
    }

    private View view() {
        return View.of(REVISION, table.journal(), Scenario.ORDERS.name());
    }

    private boolean isDue(Requests requests) {
        return progress.isDue(view(), requests, NOW);
    }

    private long asOf(Scenario later) {
        return progress.activity(later.journal(), Scenario.ORDERS.name()).asOf();
    }

    private void rest() {
        take(table.plan(), Outcome.RESTING);
    }

    private void act(Action action, Outcome outcome) {
        take(new Plan(action, State.EVOLVING, "", List.of(), false), outcome);
    }

    private void take(Plan plan, Outcome outcome) {
        TableFacts facts = table.facts();
        progress = progress.planned(view(), facts, plan).acted(facts, plan, table.journal(), outcome, PACE);
    }

    /** While a sync waits for the mark 99. */
    private void fail(int times) {
        for (int time = 0; time < times; time++) {
            progress = progress.failed(view(), FAILING, broken, 99, NOW);
        }
    }
}
