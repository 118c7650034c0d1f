package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.settings.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** There is no TiDB here: MySQL stands in for its SQL side, and the messages are written from TiCDC's specification. */
@Execution(ExecutionMode.CONCURRENT)
class TiCdcIT {
    private static final String ONE = "{'id':'1','n':'10','note':'one'}";

    @Test
    void messagesAreOrderedByWatermarkAndThoseThatCannotBeUsedHold() {
        Accrete accrete = Mixed.PROJECT;
        Endpoint mysql = Shared.MYSQL.endpoint();
        try (Source source = new Source(mysql, accrete, "ti");
                Source types = new Source(mysql, accrete, "ti");
                Source stub = new Source(mysql, accrete, "ti")) {
            source.sql(
                    "CREATE FUNCTION TIDB_CURRENT_TSO() RETURNS BIGINT NO SQL RETURN CAST(UNIX_TIMESTAMP(SYSDATE(3)) * 1000 AS UNSIGNED) << 18",
                    "CREATE USER tidb IDENTIFIED BY 'tidb'",
                    "GRANT SELECT, EXECUTE ON *.* TO tidb",
                    "SET GLOBAL init_connect = 'USE " + source.table.database() + "'");
            String kafka = await().atMost(Accrete.PATIENCE)
                    .until(() -> accrete.read(".accrete/kafka/address").strip(), address -> !address.isEmpty());
            accrete.succeed("init", "tidb://tidb:tidb@127.0.0.1:" + mysql.port(), "--name", "ti", "--kafka", kafka);
            assertThat(accrete.succeed("changefeed"))
                    .contains("kafka://" + kafka + "/" + Changefeed.TOPIC
                            + "?protocol=canal-json&enable-tidb-extension=true");
            try (Changefeed feed = new Changefeed(new Topics(accrete).settings())) {
                types.sql(
                        "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY, b BINARY(3), l BLOB, e ENUM('x','y'), s SET('a','b','c'), bits BIT(12), f FLOAT, d DECIMAL(6,2), at TIMESTAMP(3) NULL, j JSON)");
                Stream.of(source, stub).forEach(table -> table.sql(OnSharedProject.TABLE, OnSharedProject.ROWS));
                Stream.of(source, types, stub).forEach(table -> accrete.onboard(table.name));
                accrete.sync(source.id, types.id, stub.id);
                List<String> before = source.assertCurrent().rows();

                List<String> sent = new ArrayList<>();
                feed.send(time -> {
                    write(feed, source, time, sent);
                    types.sql(
                            "INSERT INTO t VALUES (18446744073709551615, x'ff00', x'005c80', 'y', 'a,c', 257, 0.1, 1.5, '2024-01-02 03:04:05.600', '{\"k\": 1}')");
                    feed.to(
                            1,
                            Changefeed.row(
                                    types.table,
                                    time,
                                    "INSERT",
                                    "{'id':'18446744073709551615','b':'ÿ\\u0000\\u0000','l':'\\u0000\\\\\\u0080','e':'2','s':'5','bits':'257','f':'0.1','d':'1.50',"
                                            + "'at':'2024-01-02 03:04:05.600','j':'{\\'k\\': 1}'}",
                                    null));
                    feed.to(
                            2,
                            Changefeed.row(stub.table, time, "INSERT", "{'id':'4'}", null)
                                    .replace("}}", ",\"onlyHandleKey\":true}}"));
                });
                accrete.sync(source.id, types.id, stub.id);
                source.assertCurrent();
                types.assertCurrent();
                stub.assertHeld("incomplete-log", before);

                accrete.engine("capture-ti").destroyForcibly();
                feed.send(time -> sent.forEach(replay -> feed.to(0, replay)));
                assertThat(Rows.records(source.sync().assertCurrent().cdc())).hasSize(4);

                feed.send(time -> feed.to(1, "not JSON"));
                source.sync().assertHeld("incomplete-log", source.rows());
                accrete.succeed("offboard", "ti:*");
            }
        }
    }

    /** A row in the new shape overtakes its DDL, and the two halves of an update arrive the wrong way round. */
    private static void write(Changefeed feed, Source source, long time, List<String> sent) {
        BiConsumer<Integer, String> send = (partition, message) -> {
            feed.to(partition, message);
            sent.add(message);
        };
        String ddl = "ALTER TABLE `t` ADD COLUMN `late` INT";
        source.sql(
                "UPDATE t SET n = 11 WHERE id = 1",
                ddl,
                "UPDATE t SET note = 'split' WHERE id = 2",
                "INSERT INTO t VALUES (4, NULL, 'four', 44)");
        send.accept(
                2,
                Changefeed.row(
                        source.table, time + 4, "INSERT", "{'id':'4','n':null,'note':'four','late':'44'}", null));
        send.accept(2, Changefeed.watermark(time + 5));
        send.accept(
                1,
                Changefeed.row(
                        source.table, time + 3, "INSERT", "{'id':'2','n':'20','note':'split','late':null}", null));
        send.accept(
                1,
                Changefeed.row(source.table, time + 3, "DELETE", "{'id':'2','n':'20','note':'two','late':null}", null));
        for (int twice = 0; twice < 2; twice++) {
            send.accept(1, Changefeed.row(source.table, time + 1, "UPDATE", ONE.replace("10", "11"), ONE));
            send.accept(0, Changefeed.ddl(source.table, time + 2, ddl));
        }
    }
}
