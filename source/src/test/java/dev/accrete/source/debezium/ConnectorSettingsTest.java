package dev.accrete.source.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.ReadinessProblem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorSettingsTest {
    private static final Map<String, String> READY = Map.of(
            "provide.transaction.metadata", "TRUE",
            "heartbeat.interval.ms", "5000",
            "heartbeat.action.query", "UPDATE beat SET n = n + 1",
            "skipped.operations", "none",
            "value.converter.replace.null.with.default", "false",
            "errors.tolerance", "none",
            "transforms", "");

    private static ConnectorSettings with(String name, String value) {
        Map<String, String> live = new HashMap<>(READY);
        live.put(name, value);
        return new ConnectorSettings(Map.of(ConnectorSettings.DECIMALS, "precise"), live);
    }

    @Test
    void aConnectorWithItsDefaultsIsToldEachSettingThatItLacks() {
        assertThat(ConnectorFaults.of(new ConnectorSettings(Map.of(), READY))).isEmpty();
        assertThat(ConnectorFaults.of(new ConnectorSettings(Map.of(), Map.of())).toString())
                .contains(
                        "provide.transaction.metadata=true",
                        "heartbeat.action.query",
                        "skipped.operations=none",
                        "replace.null.with.default=false");
    }

    @ParameterizedTest
    @CsvSource({
        "transforms, unwrap",
        "column.mask.with.3.chars, shop.orders.note",
        "errors.tolerance, all",
        "topic.delimiter, _",
        "include.schema.changes, false",
        "event.processing.failure.handling.mode, warn",
        "decimal.handling.mode, string"
    })
    void aHarmfulSettingIsNamed(String name, String value) {
        assertThat(ConnectorFaults.of(with(name, value)))
                .singleElement()
                .extracting(ReadinessProblem::what)
                .asString()
                .contains(name);
    }

    @Test
    void theListsMatchWholeNamesInAnyCase() {
        ConnectorSettings settings = with("table.include.list", "shop\\.order_\\d{1,2}, SHOP.users");

        assertThat(List.of("order_12", "users", "order_123", "users2"))
                .map(table -> settings.captures(new TableName("shop", table)).orElseThrow())
                .containsExactly(true, true, false, false);
        assertThat(new ConnectorSettings(READY, null).captures(new TableName("shop", "users")))
                .isEmpty();
    }

    @Test
    void aModeThatLosesValuesIsToldWithItsColumns() {
        Shape shape = Shape.of(
                List.of(
                        new Column("price", "numeric(9,2)", true),
                        new Column("total", "numeric(20,2)", true),
                        new Column("near", "timestamp(3) without time zone", true),
                        new Column("fine", "timestamp without time zone", true)),
                List.of());

        assertThat(new Losses(shape, with("name", "any")).inPostgres()).isEmpty();
        assertThat(new Losses(shape, with(ConnectorSettings.DECIMALS, "double")).inPostgres())
                .containsExactly("in total, decimal.handling.mode=double keeps only 15 digits");
        assertThat(new Losses(shape, with(ConnectorSettings.TIMES, "connect")).inPostgres())
                .containsExactly("in fine, time.precision.mode=connect keeps only milliseconds");
    }
}
