package dev.accrete.core;

import dev.accrete.core.generate.GeneratedFiles;
import dev.accrete.core.generate.Generator;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import java.util.Arrays;
import java.util.List;

/** Small tables for the tests of this module. */
public final class Samples {
    public static final TableId ORDERS = new TableId("main", new TableName("shop", "orders"));

    private Samples() {}

    public static TableConfig config(String sinkYaml) {
        return new TableConfig(
                ORDERS,
                "shop.orders",
                Dialect.MYSQL,
                YamlReader.read("sink.yaml", sinkYaml, Sink.class),
                Sensitive.NONE);
    }

    /** Columns as "name type", with a final ! for NOT NULL. A column named id is the key. */
    public static Shape shape(String... columns) {
        List<Column> parsed = Arrays.stream(columns)
                .map(column -> column.split(" ", 2))
                .map(parts -> new Column(parts[0], parts[1].replace("!", ""), !parts[1].endsWith("!")))
                .toList();
        return Shape.of(
                parsed, parsed.stream().map(Column::name).filter("id"::equals).toList());
    }

    public static GeneratedFiles generate(String sinkYaml, Shape shape) {
        return Generator.generate(
                config(sinkYaml), Contract.first(Dialect.MYSQL, ORDERS.name(), shape), Settings.Topics.DEFAULT);
    }
}
