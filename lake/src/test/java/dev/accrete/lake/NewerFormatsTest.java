package dev.accrete.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.state.AppliedState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that a later release wrote are refused by name, and stay as they are. */
class NewerFormatsTest {
    private static final TableName ORDERS = new TableName("shop", "orders");
    private static final String NEWER_STATE = "{\"columns\":7,\"contract\":{\"version\":1},\"version\":2}";

    private Lake lake;

    @BeforeEach
    void open(@TempDir Path folder) {
        lake = new Lake(Lake.embedded(folder));
    }

    @AfterEach
    void close() {
        lake.close();
    }

    private Table create(TableName name, String property, String value) {
        lake.newTable(name, new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())))
                .withProperty(property, value)
                .create();
        return lake.load(name);
    }

    private void assertRefused(TableName name, String format, ThrowingCallable... uses) {
        String before = Lake.metadataLocation(lake.load(name));
        for (ThrowingCallable use : uses) {
            assertThatExceptionOfType(AccreteException.class)
                    .isThrownBy(use)
                    .withMessageContaining(name.table())
                    .withMessageEndingWith(format + " has format version 2, and this release knows up to version 1");
        }
        assertThat(Lake.metadataLocation(lake.load(name))).isEqualTo(before);
    }

    @Test
    void aBaseTable() {
        BaseTable base = new BaseTable(create(ORDERS, AppliedState.PROPERTY, NEWER_STATE));
        assertRefused(
                ORDERS,
                "the base table's state",
                base::applied,
                base::watermark,
                base::hold,
                () -> base.advance(new Watermark(Position.START, 0, 0, null)));
    }

    @Test
    void aCdcTable() {
        CdcTable cdc = new CdcTable(create(ORDERS, "accrete.definition", NEWER_STATE));
        assertRefused(
                ORDERS,
                "the CDC table's state",
                cdc::definition,
                cdc::gap,
                () -> cdc.received(0),
                () -> cdc.append(List.of(), Map.of(), Map.of()));
    }

    @Test
    void theAuditTrail() {
        create(AuditTable.NAME, Schemas.VERSION, "2");
        assertRefused(AuditTable.NAME, "the audit trail", () -> AuditTable.ensure(lake));
    }

    @Test
    void theLease() {
        LeaseTable lease = new LeaseTable(lake, "p");
        TableName name = new TableName(Lake.OWN_NAMESPACE, "lease_p");
        lake.load(name).updateProperties().set(Schemas.VERSION, "2").commit();
        assertRefused(name, "the lease", lease::holder, () -> new LeaseTable(lake, "p"));
    }
}
