package dev.accrete.core.generate;

import static dev.accrete.core.Samples.generate;
import static dev.accrete.core.Samples.shape;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.Samples;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import dev.accrete.core.text.YamlReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            tinyint(1)         | int
            mediumint unsigned | int
            int unsigned       | long
            bigint             | long
            bigint unsigned    | decimal(20,0)
            year               | int
            decimal(38,10)     | decimal(38,10)
            decimal(39,0)      | string
            float              | float
            double             | double
            bit(1)             | boolean
            bit(2)             | binary
            enum('a')          | string
            json               | string
            point              | binary
            varbinary(3)       | binary
            date               | date
            time(3)            | string
            datetime(6)        | timestamp
            timestamp          | timestamptz
            """)
    void mapsTypes(String source, String lake) {
        assertThat(generate("", shape("id int!", "c " + source))
                        .base()
                        .columns()
                        .get(1)
                        .type())
                .hasToString(lake);
    }

    @Test
    void onlyTheKeyIsRequired() {
        assertThat(generate("", shape("id int!", "c int!")).base().columns())
                .extracting(LakeColumn::required)
                .containsExactly(true, false);
    }

    @Test
    void aNewColumnIsAFewAddedLines() {
        GeneratedFiles before = generate("", shape("id int!", "z int"));
        GeneratedFiles after = generate("", shape("id int!", "coupon text", "z int"));
        List<String> changed = new ArrayList<>();
        after.files()
                .forEach((name, text) -> text.lines()
                        .filter(line -> !before.files().get(name).contains(line + "\n"))
                        .forEach(changed::add));
        assertThat(changed).hasSize(9).allMatch(line -> line.contains("coupon") || line.contains("return \""));
    }

    @Test
    void namesThatYamlWouldMisreadComeBackAsTheyWere() {
        List<String> names = List.of(
                "id",
                "null",
                "yes",
                "1e3",
                "0x1F",
                "~",
                "*a",
                "a: b",
                "#",
                "'",
                "\"",
                "line\nbreak",
                "é数",
                "\u0085",
                " x");
        Shape shape = Shape.of(
                names.stream().map(name -> new Column(name, "int", false)).toList(), List.of("id"));
        Contract contract = Contract.first(Dialect.MYSQL, Samples.ORDERS.name(), shape);
        assertThat(YamlReader.read("schema.yaml", contract.toYaml(), Contract.class))
                .isEqualTo(contract);
        assertThat(generate("", shape).base().columns())
                .extracting(LakeColumn::name)
                .isEqualTo(names);
    }

    @Test
    void namesCannotLeadOutOfTheProject() {
        assertThat(new TableId("main", new TableName("..", "../é/x")).folder()).matches("main/[\\w-]+/[\\w-]+");
        assertThat(Names.portable("a b")).isNotEqualTo(Names.portable("a_b")).isNotEqualTo(Names.portable("a.b"));
    }

    @Test
    void hiddenColumnsAreNotEvenSelected() {
        GeneratedFiles files =
                generate("columns: {a: {exclude: true}, b: {mask: null}}", shape("id int!", "a text", "b text"));
        assertThat(files.read()).doesNotContain("`a`", "`b`");
        assertThat(files.base().columns()).extracting(LakeColumn::name).containsExactly("id", "b");
    }

    @Test
    void aConversionThatCannotWorkIsRefused() {
        assertThatThrownBy(() -> generate("columns: {a: {convert: epoch-seconds}}", shape("id int!", "a text")))
                .hasMessage(
                        "tables/main/shop/orders/sink.yaml: column a is text, and convert: epoch-seconds needs an integer");
    }

    @Test
    void columnIdsFollowRenamesAndAreNeverReused() {
        Contract first = Contract.first(Dialect.MYSQL, Samples.ORDERS.name(), shape("id int!", "a int", "b int"));
        Contract swapped = first.evolve(shape("id int!", "b int", "a int"), Map.of("a", "b", "b", "a"));
        assertThat(swapped.columns()).extracting(Contract.Field::id).containsExactly(1, 2, 3);
        Contract again =
                first.evolve(shape("id int!", "a int"), Map.of()).evolve(shape("id int!", "a int", "b int"), Map.of());
        assertThat(again.columns()).extracting(Contract.Field::id).containsExactly(1, 2, 4);
    }
}
