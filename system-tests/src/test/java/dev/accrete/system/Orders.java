package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.source.mysql.ScratchMySql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** The benchmark's table of 12 columns, in a database of its own, and the writes to it. */
final class Orders implements AutoCloseable {
    /** Of the text of every value, so that MySQL and Spark can each work it out. The parts are a date format and a table. */
    private static final String CHECKSUM =
            "SELECT concat(count(*), ',', coalesce(sum(crc32(concat_ws('|', id, customer_id, status, quantity, amount, cast(weight * 8 AS DECIMAL(10,0)), email, note, country,"
                    + " date_format(created_at, '%1$s'), date_format(updated_at, '%1$s'), written_at))), 0)) FROM %2$s";

    private static final int NUMBERS = 10_000;

    final Source source;
    private long rows;
    private long transactions;

    Orders(ScratchMySql server, Accrete accrete) {
        source = new Source(server, accrete)
                .sql(
                        """
        CREATE TABLE t (id BIGINT PRIMARY KEY, customer_id BIGINT NOT NULL, status VARCHAR(16) NOT NULL, quantity INT NOT NULL, amount DECIMAL(12,2) NOT NULL,
        weight DOUBLE, email VARCHAR(64), note VARCHAR(200), country CHAR(2), created_at DATETIME(3) NOT NULL, updated_at DATETIME(3) NOT NULL, written_at BIGINT NOT NULL)""",
                        "SET cte_max_recursion_depth = " + NUMBERS,
                        "SET time_zone = '+00:00'",
                        "CREATE TABLE numbers (n INT PRIMARY KEY) WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < "
                                + (NUMBERS - 1) + ") SELECT n FROM s");
    }

    /** The greatest key so far. */
    long last() {
        return rows - 1;
    }

    void insert(long count) {
        for (long end = rows + count; rows < end; rows = Math.min(end, rows + NUMBERS)) {
            source.sql("""
          INSERT INTO t (id, customer_id, status, quantity, amount, weight, email, note, country, created_at, updated_at, written_at)
          SELECT id, r %% 1000000, ELT(1 + r %% 4, 'new', 'paid', 'shipped', 'returned'), 1 + r %% 20, r %% 500000 / 100, r %% 4000 / 8e0,
            CONCAT('customer', r %% 1000000, '@example.com'), IF(r %% 5 = 0, NULL, CONCAT('leave it at the door, reference ', MD5(id))),
            ELT(1 + r %% 3, 'DE', 'US', 'JP'), '2026-01-01' + INTERVAL id * 7000 MICROSECOND, NOW(3), %d
          FROM (SELECT %d + n AS id, CRC32(%2$d + n) AS r FROM numbers WHERE n < %d) AS made""".formatted(System.currentTimeMillis(), rows, Math.min(NUMBERS, end - rows)));
        }
    }

    /** One transaction: half inserts, 45% updates all over the table, and 5% deletes. The events are a multiple of 20. */
    void change(int events) {
        int tens = events / 20;
        source.sql("BEGIN");
        insert(events / 2);
        // Keys that end in 0 are deleted, and the others updated.
        long blocks = rows / 10;
        update(
                "SELECT (%d + n DIV 9 * %d + n %% 9 * 7) %% %d * 10 + 1 + n %% 9 AS id FROM numbers WHERE n < %d"
                        .formatted(transactions++ * 104_729, blocks / tens, blocks, 9 * tens),
                9 * tens);
        source.sql("DELETE FROM t WHERE id >= " + (rows - events / 2) + " AND id % 10 = 0", "COMMIT");
    }

    /** Adds one to the quantity of these keys, and leaves all else. */
    void recount(long first, long step, int count) {
        source.sql("UPDATE (SELECT " + first + " + n * " + step + " AS id FROM numbers WHERE n < " + count
                + ") AS chosen STRAIGHT_JOIN t USING (id) SET quantity = quantity + 1");
        assertChanged(count);
    }

    private void update(String keys, int count) {
        source.sql(
                "UPDATE (" + keys
                        + ") AS chosen STRAIGHT_JOIN t USING (id) SET quantity = quantity + 1, status = 'paid', updated_at = NOW(3)");
        assertChanged(count);
    }

    private void assertChanged(int count) {
        assertThat(source.server.string("SELECT ROW_COUNT()")).isEqualTo(String.valueOf(count));
    }

    void assertCopiedTo(PlainSpark spark, String table) {
        assertThat(spark.sql(CHECKSUM.formatted("yyyy-MM-dd HH:mm:ss.SSSSSS", table)))
                .as(table + " against the source")
                .isEqualTo("[[" + source.server.string(CHECKSUM.formatted("%Y-%m-%d %H:%i:%s.%f", "t")) + "]]");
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
        source.sql("DROP DATABASE " + source.table.database(), "FLUSH BINARY LOGS", "PURGE BINARY LOGS BEFORE NOW()")
                .close();
    }
}
