package dev.accrete.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.generate.ProjectTable;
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
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplacementTest {
    private static final TableId ID = new TableId("main", new TableName("shop", "orders"));

    @TempDir
    Path folder;

    /** The first column is the key. */
    private static ProjectTable table(String... names) {
        Shape shape = Shape.of(
                Stream.of(names).map(name -> new Column(name, "int", false)).toList(), List.of(names[0]));
        return new ProjectTable(
                new TableConfig(ID, "", Dialect.MYSQL, Sink.NONE, Sensitive.NONE),
                Contract.first(Dialect.MYSQL, ID.name(), shape),
                Settings.Topics.DEFAULT);
    }

    @Test
    void columnsKeepTheirIdsEvenIfTheyTradeNamesOrTakeThatOfADroppedKey() {
        ProjectTable old = table("id", "a", "b", "c");
        try (Lake lake = new Lake(Lake.embedded(folder))) {
            BaseTable.create(lake, ID, old.contract(), old.base());
            BaseTable.replace(
                    lake,
                    table("id", "a", "b", "c").base(),
                    Map.of("c", "id", "a", "b", "b", "a"),
                    Map.of(),
                    rebuild -> rebuild.newFastAppend().commit());
            Schema schema = lake.load(ID.name()).schema();
            assertThat(Stream.of("id", "a", "b", "c")
                            .map(name -> schema.findField(name).fieldId()))
                    .containsExactly(4, 3, 2, 5);
            assertThat(new BaseTable(lake.load(ID.name())).outsideChange().orElse(""))
                    .doesNotContain("columns");
        }
    }
}
