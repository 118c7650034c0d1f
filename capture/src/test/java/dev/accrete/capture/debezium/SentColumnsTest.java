package dev.accrete.capture.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SentColumnsTest {
    /** Each column is its number, its name and its type. */
    private static Shape shape(String... columns) {
        List<Column> all = new ArrayList<>();
        Map<String, Relation.Attribute> attributes = new HashMap<>();
        for (String column : columns) {
            String[] words = column.split(" ", 3);
            all.add(new Column(words[1], words[2], true));
            attributes.put(words[1], new Relation.Attribute(Integer.parseInt(words[0]), words[2], false, Map.of()));
        }
        Relation relation = new Relation(1, attributes, List.of(), List.of(), List.of(), false, "published");
        return new Shape(all, List.of(), List.of(), "", relation, List.of());
    }

    private static List<String> names(Shape first, Shape last, String row) {
        SentColumns sent = new SentColumns(first, last, new RowImage(Sent.json(row), Sent.message("{}")));
        return last.columns().stream()
                .map(column -> sent.nameOf(column).orElse("?"))
                .toList();
    }

    @Test
    void aRenamedColumnIsFoundUnderEitherNameAndANewOneOnlyOnceItIsThere() {
        Shape first = shape("1 a integer");
        Shape last = shape("1 b bigint", "2 c text");

        assertThat(names(first, last, "{'a': 1}")).containsExactly("a", "?");
        assertThat(names(first, last, "{'b': 1, 'c': null}")).containsExactly("b", "c");
    }

    @Test
    void aNameThatTwoColumnsHaveHadIsGivenToNeither() {
        assertThat(names(shape("1 a text", "2 b text"), shape("1 b text", "2 a text"), "{'a': '', 'b': ''}"))
                .containsExactly("?", "?");
        assertThat(names(shape("1 a text"), shape("2 a text"), "{'a': ''}")).containsExactly("?");
    }

    @Test
    void withNoSchemaAValueIsLostIfItsUnitDependsOnWhenItWasWritten() {
        assertThatThrownBy(() -> names(
                        shape("1 a timestamp(3) without time zone"),
                        shape("1 a timestamp without time zone"),
                        "{'a': 1}"))
                .isInstanceOf(ConnectValues.Lost.class);
    }
}
