package dev.accrete.capture.debezium;

import static dev.accrete.capture.debezium.Sent.begin;
import static dev.accrete.capture.debezium.Sent.end;
import static dev.accrete.capture.debezium.Sent.id;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransactionsTest {
    private final Transactions transactions = new Transactions(Frontier.NONE);

    private List<String> read(JsonNode... messages) {
        return Stream.of(messages)
                .flatMap(message -> transactions.accept(message).stream())
                .map(transaction -> transaction.id() + (transaction.gap() == null ? "" : " after a gap"))
                .toList();
    }

    @Test
    void aReplayIsDroppedEvenWhenItIsCutShortByAnother() {
        assertThat(read(end(id(10), 1), end(id(20), 1), begin(id(30)), end(id(5), 1), end(id(10), 1)))
                .containsExactly(id(10), id(20));
        assertThat(read(end(id(10), 1), end(id(20), 1), begin(id(30)), end(id(30), 1)))
                .containsExactly(id(30));
    }

    @Test
    void postgresTransactionsGoByTheirCommitsAndNotByTheirNumbersOrFirstChanges() {
        assertThat(read(begin("8:90"), end("8:100", 1), begin("7:50"), end("7:200", 1), end("7:200", 1)))
                .containsExactly("8", "7");
    }

    @Test
    void anotherServersGtidsFollowAFailover() {
        assertThat(read(end("a:900", 1), end("b:1", 1), end("a:900", 1), end("b:1", 1), end("b:tag:1", 1)))
                .containsExactly("a:900", "b:1", "b:tag:1");
    }

    @Test
    void aTransactionOutOfOrderIsNotTakenForAReplay() {
        assertThat(read(end("a:1", 1), end("a:3", 1), end("a:2", 1), end("a:4", 1), end("a:5", 1)))
                .containsExactly("a:1", "a:3", "a:4 after a gap", "a:5");
    }

    @Test
    void aTransactionThatNeverEndsOrCannotBeReadIsAGap() {
        assertThat(read(end(id(10), 1), begin(id(20)), end(id(30), 1), Sent.json("{}"), end(id(40), 1)))
                .containsExactly(id(10), id(30) + " after a gap", id(40) + " after a gap");
    }
}
