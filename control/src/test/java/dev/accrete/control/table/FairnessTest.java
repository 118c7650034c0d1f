package dev.accrete.control.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairnessTest {
    private final Fairness fairness = new Fairness();

    private static TableId table(int number) {
        return new TableId("main", new TableName("shop", "t" + number));
    }

    private List<Integer> admitted() {
        return IntStream.range(0, 5)
                .filter(number -> fairness.hasTurn(table(number)))
                .boxed()
                .toList();
    }

    @Test
    void tablesTakeTurnsAndThoseThatCanFinishGoFirst() {
        IntStream.range(0, 5).forEach(number -> fairness.join(table(number), number == 4));
        assertThat(admitted()).containsExactly(0, 1);

        fairness.stepped(table(0), Step.Next.AGAIN);
        assertThat(fairness.join(table(0), false)).isFalse();
        assertThat(admitted()).containsExactly(1, 4);

        // One that merges meanwhile keeps its place, and one that is removed gives up its turn.
        fairness.stepped(table(2), Step.Next.REST);
        fairness.keepOnly(Set.of(table(0), table(2), table(3), table(4)));
        assertThat(admitted()).containsExactly(2, 4);
    }

    @Test
    void manyTablesPollNoMoreOftenThanAFew() {
        Duration wanted = Duration.ofSeconds(1);
        IntStream.range(0, 1_000).forEach(number -> fairness.stepped(table(number), Step.Next.WAIT));
        assertThat(fairness.pause(wanted)).isEqualTo(Duration.ofSeconds(25));
        IntStream.range(3, 1_000).forEach(number -> fairness.stepped(table(number), Step.Next.REST));
        assertThat(fairness.pause(wanted)).isEqualTo(wanted);
    }
}
