package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

class ConstantDefaultIT extends OnSharedProject {
    private static final String CONSTANTS = """
            ALTER TABLE t ADD tier INT NOT NULL DEFAULT -7, ADD zero BIGINT NOT NULL, ADD label VARCHAR(30) DEFAULT 'it''s \\\\ ${x} é',
            ADD price DECIMAL(6,2) DEFAULT 1.005, ADD born DATE DEFAULT '1500-03-01', ADD seen DATETIME(3) DEFAULT '2020-01-02 03:04:05.678',
            ADD ratio FLOAT DEFAULT 0.1, ADD kind ENUM('first', 'second') NOT NULL, ADD nothing INT""";

    private void onboard(int format) {
        source.accrete.onboard(source.sql(TABLE, ROWS).name);
        source.sink("format-version: " + format).sync();
    }

    private String log() {
        return source.accrete.read(source.accrete.log.toString());
    }

    private List<String> dataFiles() {
        return StreamSupport.stream(source.base().newScan().planFiles().spliterator(), false)
                .map(task -> task.file().location())
                .toList();
    }

    @Test
    void formatThreeTakesConstantsAsInitialDefaultsAndWritesNoRow() {
        onboard(3);
        List<String> before = dataFiles();
        source.sync(
                        CONSTANTS,
                        "ALTER TABLE t ALTER tier SET DEFAULT 8",
                        "UPDATE t SET tier = 1, label = NULL WHERE id = 1",
                        "INSERT INTO t (id, zero) VALUES (4, 4)")
                .assertCurrent();
        assertThat(dataFiles()).containsAll(before);
        assertThat(source.base().schema().findField("tier").initialDefault()).isEqualTo(-7);

        // Iceberg's readers before 1.12 skip a file that lacks the column that a query filters by.
        assertThat(source.accrete.succeed(
                        "query",
                        "--format=csv",
                        "SELECT count(label) AS n, min(tier) AS least FROM " + source.name
                                + " WHERE tier = -7 AND label IS NOT NULL"))
                .isEqualTo("n,least\n2,-7\n");
        source.sync(
                        "ALTER TABLE t MODIFY tier BIGINT NOT NULL, MODIFY price DECIMAL(9,2)",
                        "UPDATE t SET n = 0 WHERE id = 2")
                .assertCurrent();
    }

    @Test
    void formatTwoIsWrittenAgainFromTheLakeAlone() {
        onboard(2);
        source.sync(CONSTANTS + ", ADD flags BINARY(2) DEFAULT 0xFF00", "UPDATE t SET tier = 1 WHERE id = 1")
                .assertCurrent();
        assertThat(log())
                .contains(source.name + ": filled in the default")
                .doesNotContain(source.name + ": backfilled");
    }
}
