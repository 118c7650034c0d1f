package dev.accrete.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.merge.files.BadKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row is a word, and _ is a null in it. Events are +row (insert), ~row (update) and -row (delete); ; ends a transaction. */
class KeyHistoryTest {
    @ParameterizedTest
    @CsvSource({
        "'', +a, a",
        "a, ~b ; ~c, c",
        "a, -a, ''",
        "a, -a +b, b",
        // Another row comes before this one leaves, or passes through.
        "a, +b -a, b",
        "a, +b -b, a",
        "a, +a -a, a",
        "a, +b ; -a ; ~c, c",
        "a, +b +c -a -c, b",
        "ab, -a_ +ac, ac",
        // A row that the log never had.
        "'', ~a, a",
        "a, +b, shared",
        "a, +a, shared",
        "'', +a ; +b, shared",
        "a, +b ~c -c, shared",
        "ab, +ac -a_, shared"
    })
    void overTheBaseTable(String stored, String events, String left) {
        assertThat(left(stored, Position.of(1, 0), events)).isEqualTo(left);
    }

    @ParameterizedTest
    @CsvSource({
        "'', +a ; ~b, b",
        "a, +a ; ~b, b",
        "b, +a ; ~b, b",
        "a, +a ; -a, ''",
        "a, +b -a, b",
        "b, +b -a, b",
        "a, +a -a, a",
        "'', +a -a, ''",
        "'', +ab -a_, ''",
        "ab, +ab ; -a_, ''",
        "a_, +ab -a_, ab",
        "ab, +ab -a_, ab",
        "a, +b, shared",
        "a b, '', shared",
        "a, +b ~c -c, shared"
    })
    void overAReadThatWasMadeAmongTheEvents(String read, String events, String left) {
        assertThat(left(read, null, events)).isEqualTo(left);
    }

    /** The first transaction was merged during a review, without the second column. */
    @ParameterizedTest
    @CsvSource({"b_, +bx -ax, bx", "a_, +bx -bx, a_", "'', +ax -ax ; +by, by", "a_, +ax ; +ax, shared"})
    void overABaseTableThatIsAhead(String stored, String events, String left) {
        assertThat(left(stored, Position.of(1, 2), events)).isEqualTo(left);
    }

    private static String left(String stored, Position storedAt, String events) {
        KeyHistory history = new KeyHistory(List.of("k"), storedAt);
        Map<Position, String> written = new HashMap<>();
        Position position = Position.of(1, 1);
        try {
            words(stored).forEach(row -> history.stored(values(row)));
            for (String event : words(events)) {
                if (event.equals(";")) {
                    position = Position.of(1, position.number() + 1);
                    continue;
                }
                position = position.atRow(position.row() + 1);
                Operation operation = Map.of('+', Operation.INSERT, '~', Operation.UPDATE, '-', Operation.DELETE)
                        .get(event.charAt(0));
                written.put(position, operation == Operation.DELETE ? "" : event.substring(1));
                history.event(position, operation, values(event.substring(1)));
            }
            return history.outcome().map(written::get).orElse(stored);
        } catch (BadKey e) {
            return "shared";
        }
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" "));
    }

    private static List<Long> values(String row) {
        return row.chars()
                .mapToObj(letter -> letter == '_' ? null : Long.valueOf(letter))
                .toList();
    }
}
