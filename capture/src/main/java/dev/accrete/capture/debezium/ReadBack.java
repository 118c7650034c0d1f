package dev.accrete.capture.debezium;

import dev.accrete.core.schema.Column;
import dev.accrete.source.mysql.RowLookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Asks the source which of its {@link Lookalikes} a message stands for, once for each column in a batch. A row that has
 * changed to something else since keeps what was sent, and that later change is read back in its turn.
 */
final class ReadBack {
    private final BiFunction<RowLookup, List<List<Object>>, Map<List<Object>, String>> source;
    private final Values values;
    private final Map<RowLookup, Map<List<Object>, String>> answers = new HashMap<>();
    private Backlog batch = new Backlog();

    ReadBack(BiFunction<RowLookup, List<List<Object>>, Map<List<Object>, String>> source, Values values) {
        this.source = source;
        this.values = values;
    }

    void open(Backlog next) {
        batch = next;
        answers.clear();
    }

    /** The value that the ambiguous {@code sent} stands for, in the row that a change left as {@code after}. */
    Object resolve(RowLookup lookup, Column column, RowImage after, Object sent) {
        return keyOf(lookup, after)
                .map(answers.computeIfAbsent(lookup, first -> source.apply(lookup, ambiguousRows(lookup, column)))::get)
                .flatMap(stored -> Lookalikes.match(sent, stored))
                .orElse(sent);
    }

    private List<List<Object>> ambiguousRows(RowLookup lookup, Column column) {
        return batch.rows(lookup.table())
                .map(RowImage::after)
                .filter(after -> after.isAmbiguous(column))
                .flatMap(after -> keyOf(lookup, after).stream())
                .distinct()
                .toList();
    }

    /** Empty for a row from the other side of a change of key, which has a lookup of its own. */
    private Optional<List<Object>> keyOf(RowLookup lookup, RowImage row) {
        List<Object> key = new ArrayList<>();
        try {
            lookup.key()
                    .forEach(part -> Optional.ofNullable(row.read(part, part.name(), values))
                            .ifPresent(key::add));
        } catch (ConnectValues.Lost e) {
            return Optional.empty();
        }
        return Optional.of(key)
                .filter(all -> !all.isEmpty() && all.size() == lookup.key().size());
    }
}
