package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.schema.Dialect;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LongJobsTest {
    private final Scenario table = Scenario.current(Dialect.POSTGRES);

    static Stream<Arguments> longJobs() {
        return Stream.of(
                arguments(Action.ReadRanges.class, false, false),
                arguments(Action.CheckRead.class, true, true),
                arguments(Action.Prove.class, true, true),
                arguments(Action.Publish.class, true, false));
    }

    @ParameterizedTest
    @MethodSource("longJobs")
    void aLongJobWaitsForATurnAndGoesFirstIfItFinishesARead(Class<? extends Action> job, boolean finishing) {
        table.alter(Ddl.REWRITE).alter(Ddl.addWithDefault("tier bigint")).upTo(job);
        table.requests = Requests.NONE;
        assertThat(table.plan().action()).isEqualTo(new Action.AwaitTurn(finishing));
        assertThat(table.plan().state()).isEqualTo(State.EVOLVING);
        assertThat(table.plan().settled()).isFalse();
    }

    @ParameterizedTest
    @MethodSource("longJobs")
    void onlyAJobThatLeadsStraightToAnotherKeepsItsTurn(Class<? extends Action> job, boolean finishing, boolean keeps) {
        table.alter(Ddl.REWRITE).alter(Ddl.addWithDefault("tier bigint")).upTo(job);
        assertThat(table.plan().keepsTurn()).isEqualTo(keeps);
    }

    @Test
    void aRolloutAndItsMergeNeedNoTurn() {
        table.requests = Requests.NONE;
        assertThat(table.alter(Ddl.add("tier bigint")).write().steps())
                .containsExactly("Trial", "Commit", "Evolve", "Deploy", "Merge");
    }
}
