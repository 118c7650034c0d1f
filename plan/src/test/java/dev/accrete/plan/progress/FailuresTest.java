package dev.accrete.plan.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.AccreteException;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FailuresTest {
    private static final Action FAILING = new Action.RecordAudit();
    private static final Action OTHER = new Action.CreateTables();

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 2", "3, 4", "9, 256", "10, 300", "65, 300", "100000, 300"})
    void thePauseDoublesUpToFiveMinutes(int count, long seconds) {
        assertThat(new Failures(count, null, 0).backoff()).hasSeconds(seconds);
    }

    @ParameterizedTest
    @CsvSource({"BROKEN, 1, false", "BROKEN, 2, false", "BROKEN, 3, true", "USAGE, 1, true"})
    void aFaultShowsTheThirdTimeAndAUsersMistakeAtOnce(AccreteException.Kind kind, int count, boolean shows) {
        assertThat(new Failures(count, null, 0).showAsFailed(new AccreteException(kind, "", "")))
                .isEqualTo(shows);
    }

    static Stream<Arguments> successes() {
        return Stream.of(
                arguments("another action", FAILING, OTHER, Outcome.Next.AGAIN, 7, 1),
                arguments("a wait", FAILING, OTHER, Outcome.Next.WAIT, 7, 1),
                arguments("the action that failed", FAILING, FAILING, Outcome.Next.AGAIN, 7, 0),
                arguments("a rest", FAILING, new Action.Rest(), Outcome.Next.REST, 7, 0),
                arguments("any action with other files", FAILING, OTHER, Outcome.Next.AGAIN, 8, 0),
                arguments("any action after a failed look", null, OTHER, Outcome.Next.AGAIN, 7, 0),
                arguments(
                        "any action after a reported fault",
                        new Action.Fail(AccreteException.broken("", "")),
                        OTHER,
                        Outcome.Next.AGAIN,
                        7,
                        0));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("successes")
    void onlyASuccessPastTheCauseClearsTheCount(
            String what, Action failed, Action succeeded, Outcome.Next next, long revision, int left) {
        assertThat(Failures.NONE
                        .oneMore(failed, 7)
                        .after(succeeded, next, revision)
                        .count())
                .as(what)
                .isEqualTo(left);
    }
}
