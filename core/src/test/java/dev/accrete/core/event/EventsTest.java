package dev.accrete.core.event;

import static dev.accrete.core.Samples.shape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.Samples;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.transform.SourceRow;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class EventsTest {
    @Property(seed = "1", tries = 300)
    void positionsSortAsTheirText(@ForAll @Size(8) List<@LongRange(min = 0, max = 9_999_999_999L) Long> parts) {
        Position one = new Position(parts.get(0) % 2, parts.get(1), parts.get(2), parts.get(3));
        Position other = new Position(parts.get(4) % 2, parts.get(5), parts.get(6), parts.get(7));
        assertThat(Integer.signum(one.toString().compareTo(other.toString())))
                .isEqualTo(Integer.signum(one.compareTo(other)));
        assertThat(Position.parse(one.toString())).isEqualTo(one);
    }

    @Property(seed = "1", tries = 300)
    void rowEventsComeBackExactly(@ForAll String text, @ForAll long whole, @ForAll double real) {
        Map<String, Object> row = new LinkedHashMap<>(Map.of("text" + text, text, "whole", whole, "real", real));
        row.put("nothing", null);
        RowEvent event = new RowEvent(
                RowEvent.Operation.UPDATE,
                new Position(1, 2, 3, 4),
                Position.START,
                5,
                "hash",
                row,
                Map.of("whole", 0L));
        assertThat(RowEvent.decode(event.encode())).isEqualTo(event);
        assertThat(RowEvent.decode(event.asJson())).isEqualTo(event);
    }

    @Test
    void theFirstFormatOfRowEventsStaysReadable() {
        String stored = """
                {"v":1,"op":"delete","at":"0000000001.0000000002.0000000003.0000000004",\
                "previous":"0000000000.0000000000.0000000000.0000000000","time":5,"schema":"s","row":{"id":7}}""";
        assertThat(RowEvent.decode(stored.getBytes(UTF_8)))
                .isEqualTo(new RowEvent(
                        RowEvent.Operation.DELETE,
                        new Position(1, 2, 3, 4),
                        Position.START,
                        5,
                        "s",
                        Map.of("id", 7L),
                        Map.of()));
        assertThatThrownBy(() ->
                        RowEvent.decode(stored.replace("\"v\":1", "\"v\":3").getBytes(UTF_8)))
                .hasMessageContaining("version");
    }

    @Test
    void theSecondFormatOfRowEventsStaysReadable() {
        byte[] stored = "{\"v\":2}\fupdate\2\4\6\10\0\0\0\0\n\2s\4\4id\2\15\2t\6\2x\2\2t\0\2\2b".getBytes(UTF_8);
        assertThat(RowEvent.decode(stored))
                .isEqualTo(new RowEvent(
                        RowEvent.Operation.UPDATE,
                        new Position(1, 2, 3, 4),
                        Position.START,
                        5,
                        "s",
                        Map.of("id", -7L, "t", "x"),
                        Collections.singletonMap("t", null),
                        List.of("b")));
    }

    @Test
    void aValueThatDoesNotFitIsNullAndCounted() {
        SourceRow row = new SourceRow(Map.of(
                "zero", "2024-05-00", "big", 1L << 40, "fine", "1.255", "real", 0.1, "old", "0001-01-01 00:00:00.5"));
        assertThat(row.asTimestamp("old")).isEqualTo(LocalDateTime.of(1, 1, 1, 0, 0, 0, 500_000_000));
        assertThat(row.asInt("absent")).isNull();
        assertThat(row.lost()).isZero();
        assertThat(Arrays.<Object>asList(
                        row.asDate("zero"), row.asInt("big"), row.asDecimal("fine", 6, 2), row.asFloat("real")))
                .containsOnlyNulls();
        assertThat(row.lost()).isEqualTo(4);
    }

    @Test
    void aMaskFollowsItsColumnThroughRenames() {
        CaptureSettings settings = Samples.generate("columns: {a: {mask: hash}}", shape("id int!", "a text"))
                .capture();
        Layout layout = settings.layout(shape("id int!", "a text"), Map.of(), "key");
        for (String[] rename : List.of(new String[] {"a", "b"}, new String[] {"b", "c"})) {
            Shape before = shape("id int!", rename[0] + " text");
            Shape after = shape("id int!", rename[1] + " text");
            Change change =
                    new Change(before, after, List.of(new Effect(Effect.Kind.COLUMN_RENAMED, rename[0], rename[1])));
            layout = settings.layout(after, layout.inheritedAfter(change, before, after), "key");
            assertThat(layout.treatment(rename[1])).isEqualTo(Treatment.HASH);
        }
    }

    @Test
    void whenAMaskedColumnVanishesUnexplainedNewColumnsAreWithheld() {
        Shape before = shape("id int!", "a text");
        Shape after = shape("id int!", "b text");
        CaptureSettings settings =
                Samples.generate("columns: {a: {mask: hash}}", before).capture();
        Change swap = new Change(before, after, List.of(Effect.onTable(Effect.Kind.TABLE_SWAPPED, "copy")));
        Layout next = settings.layout(
                after, settings.layout(before, Map.of(), "key").inheritedAfter(swap, before, after), "key");
        assertThat(next.treatments()).isEqualTo(Map.of("b", Treatment.EXCLUDE));
    }
}
