package dev.accrete.merge.small;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.schema.Versions;
import dev.accrete.core.types.LakeType.Kind;
import dev.accrete.lake.Schemas;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.junit.jupiter.api.Test;

class NewVersionsTest {
    private static final Schema HISTORY = Schemas.schema(Versions.of(TableDefinition.plain(
            new TableName("shop", "t"),
            Map.of(),
            List.of(LakeColumn.own("id", Kind.INT, true), LakeColumn.own("note", Kind.STRING, false)))));

    /** Without a note, the event leaves it out. */
    private static Event event(int transaction, int row, long time, Operation operation, int id, String note) {
        StructLike values = GenericRecord.create(HISTORY);
        values.set(0, id);
        values.set(1, note);
        return new Event(
                Position.of(1, transaction).atRow(row), time, operation, values, note == null ? List.of(1) : List.of());
    }

    private static List<String> versions(Event... events) {
        return NewVersions.of(List.of(events), new int[] {0}, Map.of()).stream()
                .map(row -> "%s %s %s-%s"
                        .formatted(
                                row.get(0, Object.class),
                                row.get(1, Object.class),
                                row.get(2, Object.class),
                                row.get(3, Object.class)))
                .toList();
    }

    @Test
    void transactionsThatCountAsOneStillMakeAVersionEach() {
        assertThat(versions(event(1, 1, 1, Operation.INSERT, 1, "draft"), event(1, 2, 2, Operation.UPDATE, 1, "final")))
                .containsExactly("1 draft 1000-2000", "1 final 2000-null");
    }

    @Test
    void onlyTheEndOfATransactionMakesAVersion() {
        assertThat(versions(
                        event(1, 1, 1, Operation.INSERT, 1, "draft"),
                        event(1, 2, 1, Operation.UPDATE, 1, "final"),
                        event(1, 3, 1, Operation.INSERT, 2, "passing"),
                        event(1, 4, 1, Operation.DELETE, 2, null),
                        event(2, 1, 2, Operation.DELETE, 1, null)))
                .containsExactly("1 final 1000-2000");
    }

    @Test
    void aValueThatIsLeftOutGoesWithItsRowToANewKey() {
        assertThat(versions(
                        event(1, 1, 1, Operation.INSERT, 1, "large"),
                        event(2, 1, 2, Operation.UPDATE, 1, null),
                        event(2, 2, 2, Operation.DELETE, 1, null),
                        event(2, 3, 2, Operation.INSERT, 7, null)))
                .containsExactly("1 large 1000-2000", "7 large 2000-null");
    }

    @Test
    void noVersionEndsBeforeItBegan() {
        assertThat(versions(event(1, 1, 5, Operation.INSERT, 1, "a"), event(2, 1, 3, Operation.UPDATE, 1, "b")))
                .containsExactly("1 a 5000-5000", "1 b 5000-null");
    }
}
