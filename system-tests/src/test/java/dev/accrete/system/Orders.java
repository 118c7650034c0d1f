package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableName;
import dev.accrete.lake.Lake;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.postgres.PostgresConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** The benchmark's table of 12 columns, in a database of its own, and the writes to it. */
final class Orders implements AutoCloseable {
    /** The text of every value, the same on each server and in Spark. The parts are a function that formats a time, and its format. */
    private static final String ROW_TEXT =
            "concat_ws('|', id, customer_id, status, quantity, amount, cast(weight * 8 AS DECIMAL(10,0)), email, note, country,"
                    + " %1$s(created_at, '%2$s'), %1$s(updated_at, '%2$s'), written_at)";

    private static final String CHECKSUM = "SELECT concat(count(*), ',', coalesce(sum(%s), 0)) AS total FROM %s";

    private static final int NUMBERS = 10_000;

    final Source source;
    final boolean postgres;
    /** The SQL for the microseconds from the first row's created_at to a row's. For MySQL. */
    private String created = "id * 7000";

    private long rows;
    private long transactions;

    /** Of the source as it is, or null since the last write. */
    private String checksum;

    Orders(ScratchServer server, Accrete accrete) {
        source = new Source(server.endpoint(), accrete, "main");
        postgres = source.server instanceof PostgresConnection;
        source.sql("""
                CREATE TABLE t (id BIGINT PRIMARY KEY, customer_id BIGINT NOT NULL, status VARCHAR(16) NOT NULL, quantity INT NOT NULL, amount DECIMAL(12,2) NOT NULL,
                weight DOUBLE PRECISION, email VARCHAR(64), note VARCHAR(200), country CHAR(2), created_at %1$s NOT NULL, updated_at %1$s NOT NULL, written_at BIGINT NOT NULL)""".formatted(postgres ? "TIMESTAMP(3)" : "DATETIME(3)"));
        if (postgres) {
            // Flink cannot read an update from Debezium without the whole old row.
            source.sql(
                    "ALTER TABLE t REPLICA IDENTITY FULL",
                    "SET enable_hashjoin = off",
                    "SET enable_mergejoin = off",
                    "CREATE TABLE numbers AS SELECT generate_series(0::bigint, " + (NUMBERS - 1) + ") AS n");
        } else {
            source.sql(
                    (server.endpoint().dialect() == Dialect.MARIADB
                                    ? "SET max_recursive_iterations = "
                                    : "SET cte_max_recursion_depth = ")
                            + NUMBERS,
                    "SET time_zone = '+00:00'",
                    "CREATE TABLE numbers (n INT PRIMARY KEY) WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < "
                            + (NUMBERS - 1) + ") SELECT n FROM s");
        }
    }

    /** Has the first rows be created evenly over this time, and all later ones at its end. For MySQL. */
    void spreadOver(Duration time, long count) {
        created = "LEAST(id, " + (count - 1) + ") * " + time.toMillis() / count * 1000;
    }

    /** The greatest key so far. */
    long last() {
        return rows - 1;
    }

    void insert(long count) {
        checksum = null;
        for (long end = rows + count; rows < end; rows = Math.min(end, rows + NUMBERS)) {
            source.sql("""
                    INSERT INTO t (id, customer_id, status, quantity, amount, weight, email, note, country, created_at, updated_at, written_at)
                    SELECT id, r %% 1000000, CASE r %% 4 WHEN 0 THEN 'new' WHEN 1 THEN 'paid' WHEN 2 THEN 'shipped' ELSE 'returned' END, 1 + r %% 20,
                      r %% 500000 / 100.0, r %% 4000 / 8e0, CONCAT('customer', r %% 1000000, '@example.com'),
                      CASE WHEN r %% 5 > 0 THEN CONCAT('leave it at the door, reference ', MD5(CONCAT(id))) END,
                      CASE r %% 3 WHEN 0 THEN 'DE' WHEN 1 THEN 'US' ELSE 'JP' END, TIMESTAMP '2026-01-01 00:00:00' + %s, CURRENT_TIMESTAMP(3), %d
                    FROM (SELECT id, %s AS r FROM (SELECT %d + n AS id FROM numbers WHERE n < %d) AS chosen) AS made""".formatted(
                            postgres ? "id * INTERVAL '7 ms'" : "INTERVAL " + created + " MICROSECOND",
                            System.currentTimeMillis(),
                            postgres ? "abs(hashint8(id)::bigint)" : "CRC32(id)",
                            rows,
                            Math.min(NUMBERS, end - rows)));
        }
    }

    /** The same, where capture need not read them. For MySQL. */
    void insertUnlogged(long count) {
        source.sql("SET sql_log_bin = 0");
        insert(count);
        source.sql("SET sql_log_bin = 1");
    }

    /** One transaction: half inserts, 45% updates all over the table, and 5% deletes. The events are a multiple of 20. */
    void change(int events) {
        int tens = events / 20;
        source.sql("BEGIN");
        insert(events / 2);
        // Keys that end in 0 are deleted, and the others updated.
        long blocks = rows / 10;
        update(
                "SELECT (%d + n %s 9 * %d + n %% 9 * 7) %% %d * 10 + 1 + n %% 9 AS id FROM numbers WHERE n < %d"
                        .formatted(transactions++ * 104_729, postgres ? "/" : "DIV", blocks / tens, blocks, 9 * tens),
                ", status = 'paid', updated_at = CURRENT_TIMESTAMP(3)",
                9 * tens);
        source.sql("DELETE FROM t WHERE id >= " + (rows - events / 2) + " AND id % 10 = 0", "COMMIT");
    }

    /** Adds one to the quantity of these keys, and leaves all else. */
    void recount(long first, long step, int count) {
        update("SELECT " + first + " + n * " + step + " AS id FROM numbers WHERE n < " + count, "", count);
    }

    private void update(String keys, String more, int count) {
        checksum = null;
        String set = " SET quantity = quantity + 1" + more;
        String changed = postgres
                ? source.server.string("WITH changed AS (UPDATE t" + set + " FROM (" + keys
                        + ") AS chosen WHERE t.id = chosen.id RETURNING 1) SELECT count(*) FROM changed")
                : source.sql("UPDATE (" + keys + ") AS chosen STRAIGHT_JOIN t USING (id)" + set)
                        .server
                        .string("SELECT ROW_COUNT()");
        assertThat(changed).isEqualTo(String.valueOf(count));
    }

    /** Compares a checksum of every value. Spark calls the table's catalog lake. */
    void assertCopiedTo(PlainSpark spark, TableName table) {
        String inSpark = ROW_TEXT.formatted("date_format", "yyyy-MM-dd HH:mm:ss.SSSSSS");
        String hash = postgres
                ? "cast(conv(substr(md5(" + inSpark + "), 1, 8), 16, 10) AS BIGINT)"
                : "crc32(" + inSpark + ")";
        assertThat(spark.sql(CHECKSUM.formatted(hash, "lake." + table)))
                .as(table + " against the source")
                .isEqualTo("[[" + checksum() + "]]");
    }

    void assertCopiedTo(Map<String, String> catalog, TableName table) {
        try (PlainSpark spark = PlainSpark.on(catalog)) {
            assertCopiedTo(spark, table);
        }
    }

    void assertCopied() {
        assertCopiedTo(Bench.catalog(source.accrete), source.table);
    }

    private String checksum() {
        String hash = postgres
                ? "('x' || substr(md5(" + ROW_TEXT.formatted("to_char", "YYYY-MM-DD HH24:MI:SS.US")
                        + "), 1, 8))::bit(32)::bigint"
                : "crc32(" + ROW_TEXT.formatted("date_format", "%Y-%m-%d %H:%i:%s.%f") + ")";
        if (checksum == null) {
            // A query has a time limit, which a statement has not.
            checksum = source.sql("CREATE TEMPORARY TABLE sums AS " + CHECKSUM.formatted(hash, "t"))
                    .server
                    .string("SELECT * FROM sums");
            source.sql(postgres ? "DROP TABLE sums" : "DROP TEMPORARY TABLE sums");
        }
        return checksum;
    }

    /** Waits until a copy has the greatest key. It has every write then, if the last was an insert. */
    void awaitLastIn(Lake lake, TableName copy, BooleanSupplier copying) {
        await().atMost(Duration.ofHours(1))
                .pollInterval(Duration.ofMillis(500))
                .failFast("a process that writes " + copy + " has ended", () -> !copying.getAsBoolean())
                .until(() -> lake.find(copy)
                        .filter(table -> greatest(table, "id") == last())
                        .isPresent());
    }

    /** The greatest value that a table's files have in a BIGINT column, or -1. */
    static long greatest(Table table, String column) {
        Types.NestedField field = table.schema().findField(column);
        try (CloseableIterable<FileScanTask> files =
                table.newScan().includeColumnStats().planFiles()) {
            return field == null
                    ? -1
                    : StreamSupport.stream(files.spliterator(), false)
                            .map(file -> file.file().upperBounds().get(field.fieldId()))
                            .filter(Objects::nonNull)
                            .mapToLong(bound -> Conversions.<Long>fromByteBuffer(field.type(), bound))
                            .max()
                            .orElse(-1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (!postgres) {
            source.sql(
                    "DROP DATABASE " + source.table.database(), "FLUSH BINARY LOGS", "PURGE BINARY LOGS BEFORE NOW()");
        }
        source.close();
    }
}
