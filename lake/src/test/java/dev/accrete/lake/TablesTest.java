package dev.accrete.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.GeneratedFiles;
import dev.accrete.core.generate.Generator;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** Real Iceberg tables in a real catalog, with no rows in them. */
class TablesTest {
    /** Each type widens to the ones after it. */
    private static final List<List<String>> LADDERS = List.of(
            List.of("tinyint", "int", "bigint"),
            List.of("float", "double"),
            List.of("decimal(4,2)", "decimal(12,2)", "decimal(38,2)"),
            List.of("char(2) character set latin1", "varchar(9)", "text"),
            List.of("enum('a')", "enum('b','a')", "varchar(5)"),
            List.of("datetime", "datetime(6)"),
            List.of("binary(2)", "varbinary(8)", "blob"));

    private static final Shape FIRST =
            Shape.of(List.of(new Column("id", "tinyint", false), new Column("a.b", "float", false)), List.of("id"));
    private static final AtomicInteger TABLES = new AtomicInteger();
    private static final Lake LAKE = open();

    private static Lake open() {
        try {
            return new Lake(
                    Lake.embedded(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "lake")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static TableConfig newSubject() {
        return new TableConfig(
                new TableId("main", new TableName("shop", "t" + TABLES.incrementAndGet())),
                "shop.t",
                Dialect.MYSQL,
                Sink.NONE,
                Sensitive.NONE);
    }

    private static GeneratedFiles generate(TableConfig config, Contract contract) {
        return Generator.generate(config, contract, Settings.Topics.DEFAULT);
    }

    @Property(seed = "7", tries = 25)
    void safeChangesInAnyOrderEndAsAFreshOnboarding(
            @ForAll @Size(min = 1, max = 10) List<@IntRange(max = 100_000) Integer> choices) {
        TableConfig config = newSubject();
        Contract contract = Contract.first(Dialect.MYSQL, config.id().name(), FIRST);
        GeneratedFiles files = generate(config, contract);
        BaseTable base = BaseTable.create(LAKE, config.id(), contract, files.base());
        CdcTable cdc = CdcTable.create(LAKE, files.cdc());
        for (int choice : choices) {
            Shape next = safeChange(contract.shape(), new Random(choice));
            assertThat(Verdict.of(Classifier.classify(config, new Change(contract.shape(), next, List.of())))
                            .flows())
                    .isTrue();
            contract = YamlReader.read(
                    "schema.yaml", contract.evolve(next, Map.of()).toYaml(), Contract.class);
            files = generate(config, contract);
            base.evolve(base.applied().orElseThrow().with(contract, files.base(), List.of()), Map.of(), null, false);
            cdc.align(files.cdc(), column -> false);
        }

        Contract fresh = Contract.first(Dialect.MYSQL, config.id().name(), contract.shape());
        GeneratedFiles freshFiles = generate(config, fresh);
        assertThat(files.files()).isEqualTo(freshFiles.files());
        TableName freshBase = newSubject().id().name();
        TableName freshCdc = newSubject().id().name();
        BaseTable.create(LAKE, config.id(), fresh, freshFiles.base().named(freshBase));
        CdcTable.create(LAKE, freshFiles.cdc().named(freshCdc));
        assertThat(columns(files.base().name())).isEqualTo(columns(freshBase));
        assertThat(columns(files.cdc().name())).isEqualTo(columns(freshCdc));
        assertThat(LAKE.load(files.base().name()).schema().findField("a.b").fieldId())
                .isEqualTo(2);
        assertThat(cdc.retyped()).isEqualTo(Position.START);
    }

    private static Shape safeChange(Shape shape, Random random) {
        List<Column> columns = new ArrayList<>(shape.columns());
        int index = random.nextInt(columns.size());
        Column column = columns.get(index);
        switch (random.nextInt(4)) {
            case 0 ->
                columns.add(
                        random.nextInt(columns.size() + 1),
                        new Column(
                                "c " + columns.size(),
                                LADDERS.get(random.nextInt(LADDERS.size())).get(0),
                                true));
            case 1 ->
                LADDERS.stream()
                        .filter(ladder -> ladder.contains(column.type()))
                        .forEach(ladder -> columns.set(
                                index,
                                column.withType(
                                        ladder.get(Math.min(ladder.size() - 1, ladder.indexOf(column.type()) + 1)))));
            case 2 ->
                columns.set(
                        index,
                        new Column(column.name(), column.type(), !column.name().equals("id")));
            default -> Collections.swap(columns, index, random.nextInt(columns.size()));
        }
        return Shape.of(columns, shape.key());
    }

    private static List<String> columns(TableName table) {
        return LAKE.load(table).schema().columns().stream()
                .map(field -> field.name() + " " + field.type() + " " + field.isRequired())
                .toList();
    }

    @Test
    void columnsThatTradeNamesKeepTheirIds() {
        TableConfig config = newSubject();
        Shape shape = Shape.of(
                List.of(new Column("id", "int", false), new Column("a", "int", true), new Column("b", "text", true)),
                List.of("id"));
        Contract contract = Contract.first(Dialect.MYSQL, config.id().name(), shape);
        BaseTable base = BaseTable.create(
                LAKE, config.id(), contract, generate(config, contract).base());
        Map<String, String> renames = Map.of("a", "b", "b", "a", "id", "key");
        Contract next = contract.evolve(
                Shape.of(
                        shape.columns().stream()
                                .map(column -> column.withName(renames.get(column.name())))
                                .toList(),
                        List.of("key")),
                renames);
        base.evolve(
                base.applied().orElseThrow().with(next, generate(config, next).base(), List.of()),
                renames,
                null,
                false);
        assertThat(LAKE.load(config.id().name()).schema().columns())
                .extracting(field -> field.fieldId() + field.name())
                .containsExactly("1key", "2b", "3a");
    }

    @Test
    void aChangeFromOutsideIsSeen() {
        TableConfig config = newSubject();
        Contract contract = Contract.first(Dialect.MYSQL, config.id().name(), FIRST);
        BaseTable.create(LAKE, config.id(), contract, generate(config, contract).base())
                .advance(new Watermark(Position.START, 1, 0, null));
        Table table = LAKE.load(config.id().name());
        assertThat(new BaseTable(table).outsideChange()).isEmpty();
        table.newFastAppend().commit();
        assertThat(new BaseTable(table).outsideChange()).get().asString().contains("rows were changed");
        table.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
        assertThat(new BaseTable(table).outsideChange()).get().asString().contains("columns were altered");
    }

    @Test
    void aStaleWriterCannotAppendTheSameEventsAgain() {
        TableConfig config = newSubject();
        TableDefinition definition = generate(
                        config, Contract.first(Dialect.MYSQL, config.id().name(), FIRST))
                .cdc();
        CdcTable first = CdcTable.create(LAKE, definition);
        CdcTable stale = new CdcTable(LAKE.load(definition.name()));
        Map<Integer, CdcTable.Received> before = Map.of(0, CdcTable.Received.NOTHING);
        Map<Integer, CdcTable.Received> after = Map.of(
                0, new CdcTable.Received("id", 1, new Position(1, 1, 1, 2), Position.START, Position.START, 0, 0));
        first.append(List.of(), before, after);
        assertThatThrownBy(() -> stale.append(List.of(), before, after)).isInstanceOf(ValidationException.class);
        assertThat(LAKE.load(definition.name()).snapshots()).hasSize(1);
    }
}
