package dev.accrete.control.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LongJobSlotsTest {
    private final LongJobSlots slots = new LongJobSlots(2);

    @Test
    void onlyAsManyTablesAsThereAreSlotsHaveATurn() {
        assertThat(Stream.of("a", "b", "c").map(name -> slots.join(table(name), false)))
                .containsExactly(true, true, false);
    }

    @Test
    void aTableThatJoinsTwiceTakesOneSlot() {
        join("a", "a", "b");
        assertThat(withTurn()).containsExactly("a", "b");
        slots.leave(table("a"));
        assertThat(withTurn()).containsExactly("b");
    }

    @Test
    void aFreeSlotGoesToWhoeverHasWaitedLongestHoweverOftenTheyAsk() {
        join("a", "b", "d", "c", "d");
        slots.leave(table("a"));
        assertThat(withTurn()).containsExactly("b", "d");
    }

    @Test
    void aTableThatComesBackJoinsTheEndOfTheLine() {
        join("a", "b", "c", "d");
        slots.leave(table("a"));
        join("a");
        slots.leave(table("b"));
        assertThat(withTurn()).containsExactly("c", "d");
    }

    @Test
    void aTableThatFinishesAReadGoesFirstAndLosesItsEarlierPlace() {
        join("a", "b", "c", "d");
        slots.join(table("d"), true);
        slots.leave(table("a"));
        assertThat(withTurn()).containsExactly("b", "d");
        slots.leave(table("d"));
        slots.leave(table("b"));
        assertThat(withTurn()).containsExactly("c");
    }

    @Test
    void aTableThatLeavesTheLineFreesNoSlotAndGetsNoTurn() {
        join("a", "b", "c", "d");
        slots.leave(table("c"));
        assertThat(withTurn()).containsExactly("a", "b");
        slots.leave(table("a"));
        assertThat(withTurn()).containsExactly("b", "d");
    }

    private void join(String... names) {
        Stream.of(names).forEach(name -> slots.join(table(name), false));
    }

    private List<String> withTurn() {
        return Stream.of("a", "b", "c", "d")
                .filter(name -> slots.hasTurn(table(name)))
                .toList();
    }

    private static TableId table(String name) {
        return new TableId("main", new TableName("shop", name));
    }
}
