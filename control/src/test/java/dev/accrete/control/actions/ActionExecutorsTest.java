package dev.accrete.control.actions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.plan.action.Action;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ActionExecutorsTest {
    @Test
    void everyActionHasAnExecutor() {
        assertThat(ActionExecutors.BY_ACTION.keySet())
                .hasSameElementsAs(concrete(Action.class).toList());
    }

    private static Stream<Class<?>> concrete(Class<?> kind) {
        return kind.isSealed()
                ? Stream.of(kind.getPermittedSubclasses()).flatMap(ActionExecutorsTest::concrete)
                : Stream.of(kind);
    }
}
