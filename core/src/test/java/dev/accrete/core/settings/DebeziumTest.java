package dev.accrete.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.schema.Dialect;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DebeziumTest {
    private static Debezium at(String connect) {
        return Debezium.at("kafka://one:9092,two:9092/shop", connect, null, Map.of(), Map.of());
    }

    private static Endpoint through(String url) {
        return new Servers(Map.of("", Endpoint.parse(url)), null, Map.of(), null, at(null)).primary();
    }

    @Test
    void theSourceIsOfAnotherKindAndKeepsItsUrl() {
        assertThat(through("postgres://me@host:1/shop").dialect()).isEqualTo(Dialect.DEBEZIUM_POSTGRES);
        assertThat(through("mysql://me@host:1")).hasToString("mysql://me@host:1");
        assertThatThrownBy(() -> through("mariadb://me@host:1")).hasMessageContaining("only for MySQL or PostgreSQL");
    }

    @Test
    void aPasswordInAnAddressIsRefusedUnlessItIsAVariable() {
        assertThat(at("http://me:${SECRET}@host:8083")).hasToString("kafka://one:9092,two:9092/shop");
        assertThatThrownBy(() -> at("http://me:hunter2@host:8083"))
                .hasMessageContaining("connect has a password")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aRefusalNamesItsSettingAndServersMayHaveSpacesBetweenThem() {
        assertThat(new Debezium("one:1, two:1", "shop", null, null, null, null).kafka())
                .isEqualTo("one:1, two:1");
        assertThatThrownBy(() -> new Debezium("one:1 two:1", "shop", null, null, null, null))
                .hasMessageStartingWith("kafka is");
        assertThatThrownBy(() -> new Debezium("one:1", "", null, null, null, null))
                .hasMessageStartingWith("prefix is");
    }

    @Test
    void newOptionsLeaveWhatTheyDoNotName() {
        Debezium earlier = new Debezium(
                "old:1", "shop", "http://old", "http://registry", Map.of("a", "1", "b", "1"), Map.of("c", "1"));

        assertThat(Debezium.at("kafka://new:1/shop", "http://new", null, Map.of("b", "2"), Map.of())
                        .over(earlier))
                .isEqualTo(new Debezium(
                        "new:1",
                        "shop",
                        "http://new",
                        "http://registry",
                        Map.of("a", "1", "b", "2"),
                        Map.of("c", "1")));
    }

    @Test
    void aTypeThatDebeziumDoesNotCarryHasNoneInTheLake() {
        assertThat(new String[] {"interval", "record", "money", "bit varying(4)", "numeric[]", "tstzrange"})
                .allMatch(
                        type -> Dialect.DEBEZIUM_POSTGRES.types().lakeType(type).isEmpty());
        assertThat(new String[] {"character varying(5)[]", "timestamp(3) with time zone", "enum('a')", "numeric(9,2)"})
                .allMatch(
                        type -> Dialect.DEBEZIUM_POSTGRES.types().lakeType(type).isPresent());
    }
}
