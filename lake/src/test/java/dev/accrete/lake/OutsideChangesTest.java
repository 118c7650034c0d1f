package dev.accrete.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.event.Watermark;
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
import dev.accrete.core.state.ReadPurpose;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What other engines and managed catalogs do to Accrete's tables. */
class OutsideChangesTest {
    private static final TableId ID = new TableId("main", new TableName("shop", "orders"));
    private static final Contract CONTRACT = Contract.first(
            Dialect.MYSQL,
            ID.name(),
            Shape.of(List.of(new Column("id", "int", false), new Column("n", "int", true)), List.of("id")));
    private static final GeneratedFiles FILES = Generator.generate(
            new TableConfig(ID, "", Dialect.MYSQL, Sink.NONE, Sensitive.NONE), CONTRACT, Settings.Topics.DEFAULT);

    private Lake lake;

    @BeforeEach
    void createTheTable(@TempDir Path folder) {
        lake = new Lake(Lake.embedded(folder));
        BaseTable.create(lake, ID, CONTRACT, FILES.base());
        mergeTo(1);
    }

    @AfterEach
    void close() {
        lake.close();
    }

    private static Watermark at(long offset) {
        return new Watermark(new Position(1, 1, offset, 0), 1, 0, null);
    }

    private BaseTable base() {
        return new BaseTable(lake.load(ID.name()));
    }

    private void mergeTo(long offset) {
        base().advance(at(offset));
        base().settle(0);
    }

    /** The table as another engine has it, with no fence. */
    private Table outside(TableName name) {
        FencedOperations fenced = (FencedOperations) ((org.apache.iceberg.BaseTable) lake.load(name)).operations();
        return new org.apache.iceberg.BaseTable(fenced.table(), name.toString());
    }

    private void compact(TableName name) {
        outside(name).rewriteManifests().commit();
    }

    private void rebuild() {
        BaseTable.replace(lake, FILES.base(), Map.of(), Map.of(), rows -> {
            AppendFiles append = rows.newFastAppend();
            BaseTable.summary(at(9)).forEach(append::set);
            append.commit();
        });
    }

    @Test
    void workThatWasUnderWayCannotHideAWrite() {
        BaseTable duringUpkeep = base();
        outside(ID.name()).newFastAppend().commit();
        compact(ID.name());

        assertThatThrownBy(() -> duringUpkeep.advance(at(1))).hasMessageContaining("changed from outside");
        assertThat(base().outsideChange()).isPresent();
        rebuild();
        assertThat(base().outsideChange()).isEmpty();
    }

    @Test
    void aRollbackIsSeenUnderACompactionToo() {
        long earlier = base().iceberg().currentSnapshot().snapshotId();
        mergeTo(2);
        compact(ID.name());
        assertThat(base().outsideChange()).isEmpty();

        outside(ID.name()).manageSnapshots().rollbackTo(earlier).commit();
        assertThat(base().outsideChange()).get().asString().contains("rolled back");
        compact(ID.name());
        assertThat(base().outsideChange()).get().asString().contains("rolled back");
        assertThatThrownBy(() -> base().advance(at(3))).hasMessageContaining("rolled back");
        rebuild();
        assertThat(base().outsideChange()).isEmpty();
    }

    @Test
    void aCommentChangesNothingAndIsKept() {
        CdcTable cdc = CdcTable.create(lake, FILES.cdc());
        Map<String, Integer> fields = cdc.fieldsFor(FILES.base());
        for (Table table : List.of(cdc.iceberg(), base().iceberg())) {
            table.updateSchema().updateColumnDoc("n", "how many").commit();
        }

        assertThat(base().outsideChange()).isEmpty();
        cdc.align(FILES.cdc(), column -> false);
        assertThat(cdc.fieldsFor(FILES.base())).isEqualTo(fields);
        assertThat(cdc.iceberg().schema().findField("n").doc()).isEqualTo("how many");
    }

    @Test
    void aColumnThatIsDroppedAndAddedAgainIsAnother() {
        Table table = outside(ID.name());
        table.updateSchema().deleteColumn("n").commit();
        table.updateSchema().addColumn("n", Types.IntegerType.get()).commit();
        assertThat(base().outsideChange()).get().asString().contains("columns were altered");
    }

    @Test
    void aReadGoesOnAfterACompactionAndStartsAgainOnceItsRoundsHaveExpired() {
        TableName name = new TableName(Lake.OWN_NAMESPACE, "read_orders");
        ReadProgress progress = new ReadProgress(List.of("100"), "", 0, 0, false);
        StagingTable.create(lake, name, new ReadPurpose("rebuild", Position.START, 1));
        round(name, ReadProgress.NONE).commit();
        long seen = new StagingTable(lake.load(name)).snapshotId();
        AppendFiles underWay = round(name, progress);
        compact(name);
        assertThat(new StagingTable(lake.load(name)).snapshotId()).isEqualTo(seen);
        underWay.commit();
        compact(name);

        StagingTable staging = new StagingTable(lake.load(name));
        assertThat(staging.progress()).isEqualTo(progress);
        assertThat(staging.columnLists()).containsExactly(List.of("id"));
        outside(name).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        assertThat(new StagingTable(lake.load(name)).purpose()).isEmpty();
    }

    private AppendFiles round(TableName name, ReadProgress progress) {
        Table staging = lake.load(name);
        AppendFiles append = staging.newAppend();
        new StagingTable(staging).summary(progress, List.of(List.of("id"))).forEach(append::set);
        return append;
    }
}
