package dev.accrete.plan.simulation;

import dev.accrete.core.event.Position;
import java.util.Map;
import java.util.function.Consumer;

/**
 * One row event. An insert has no {@code before}, and a delete no {@code after}.
 *
 * @param fingerprint of the columns that capture published it with
 */
record RowChange(
        Position position, long key, Map<String, Object> before, Map<String, Object> after, String fingerprint) {
    RowChange editing(Consumer<Map<String, Object>> edit) {
        return new RowChange(position, key, Rows.edited(before, edit), Rows.edited(after, edit), fingerprint);
    }
}
