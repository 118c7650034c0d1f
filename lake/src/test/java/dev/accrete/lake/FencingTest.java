package dev.accrete.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.generate.Generator;
import dev.accrete.core.rules.TableConfig;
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
import dev.accrete.core.state.ReadPurpose;
import dev.accrete.core.text.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FencingTest {
    @TempDir
    Path folder;

    private static Watermark at(long offset) {
        return new Watermark(new Position(1, 1, offset, 0), 1, 0, null);
    }

    @Test
    void aStaleWriterCannotMoveATableBack() {
        TableId id = new TableId("main", new TableName("shop", "orders"));
        Contract contract = Contract.first(
                Dialect.MYSQL, id.name(), Shape.of(List.of(new Column("id", "int", false)), List.of("id")));
        TableDefinition definition = Generator.generate(
                        new TableConfig(id, "", Dialect.MYSQL, Sink.NONE, Sensitive.NONE),
                        contract,
                        Settings.Topics.DEFAULT)
                .base();
        try (Lake lake = new Lake(Lake.embedded(folder))) {
            BaseTable.create(lake, id, contract, definition).advance(at(1));
            BaseTable stale = new BaseTable(lake.load(id.name()));
            assertThatThrownBy(() -> BaseTable.replace(lake, definition, Map.of(), Map.of(), rebuild -> {
                        rebuild.newFastAppend()
                                .set("accrete.watermark", Json.write(at(2)))
                                .commit();
                        new BaseTable(lake.load(id.name())).advance(at(3));
                    }))
                    .hasMessageContaining("another controller");
            assertThatThrownBy(() -> stale.advance(at(2))).hasMessageContaining("another controller");
            assertThat(new BaseTable(lake.load(id.name())).watermark()).contains(at(3));
        }
    }

    @Test
    void aRoundOfAReadThatWasOvertakenIsRefused() {
        TableName name = new TableName(Lake.OWN_NAMESPACE, "read_orders");
        ReadProgress first = new ReadProgress(List.of("100"), "", 0, 0, false);
        ReadProgress second = new ReadProgress(List.of("200"), "", 0, 0, false);
        try (Lake lake = new Lake(Lake.embedded(folder))) {
            StagingTable.create(lake, name, new ReadPurpose("rebuild", Position.START, 1));
            AppendFiles frozen = round(lake.load(name), first);
            round(lake.load(name), first).commit();
            round(lake.load(name), second).commit();

            assertThatThrownBy(frozen::commit).hasMessageContaining("another controller");
            assertThat(new StagingTable(lake.load(name)).progress()).isEqualTo(second);
        }
    }

    private static AppendFiles round(Table staging, ReadProgress progress) {
        AppendFiles append = staging.newAppend();
        new StagingTable(staging).summary(progress, List.of(List.of("id"))).forEach(append::set);
        return append;
    }

    @Test
    void ofTwoWhoSawTheLeaseFreeOneGetsIt() {
        try (Lake lake = new Lake(Lake.embedded(folder))) {
            LeaseTable one = new LeaseTable(lake, "main");
            LeaseTable other = new LeaseTable(lake, "main");
            LeaseTable.Holder free = other.holder();
            assertThat(one.pass(free, "one")).isTrue();
            assertThat(other.pass(free, "other")).isFalse();
            assertThat(other.holder().id()).isEqualTo("one");
        }
    }
}
