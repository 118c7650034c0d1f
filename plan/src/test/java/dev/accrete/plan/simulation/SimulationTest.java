package dev.accrete.plan.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.plan.action.Action;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void thePromisesHoldInRunsThatTakeEveryKindOfAction() {
        Map<String, Integer> actions = new ConcurrentSkipListMap<>();

        assertThat(Simulate.firstFailure(0, 300, actions).map(Simulate::describe))
                .isEmpty();

        // Nothing here alters the CDC table from outside or makes it unwritable, which is what these two are for.
        List<String> expected = Stream.of(Action.class, Action.LongJob.class)
                .flatMap(kind -> Stream.of(kind.getPermittedSubclasses()))
                .filter(kind -> kind.isRecord()
                        && !List.of(Action.Fail.class, Action.Redeploy.class, Action.Publish.class)
                                .contains(kind))
                .map(Class::getSimpleName)
                .toList();
        assertThat(actions.keySet())
                .containsAll(expected)
                .contains("Publish REPLACE", "Publish FILL", "Publish PROVEN", "Publish REREAD");
    }

    @Test
    void aSeedReplaysItsRun() {
        assertThat(Run.of(7).story())
                .isEqualTo(Run.of(7).story())
                .isNotEqualTo(Run.of(8).story());
    }
}
