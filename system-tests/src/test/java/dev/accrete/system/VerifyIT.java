package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class VerifyIT extends OnSharedProject {
    /** The default is enough for a read of several ranges. */
    private static final int ROW_COUNT = Integer.getInteger("verified.rows", 110_000);

    @Test
    void findsOneAlteredCellInALargeTableUnderWrites() {
        source.sql(TABLE).fill(ROW_COUNT, "n, 0, 'filler'").onboard();
        source.sql("SET sql_log_bin = 0", "UPDATE t SET note = 'altered' WHERE id = 104321", "SET sql_log_bin = 1");
        try (Writer writer = source.writer(1000)) {
            writer.awaitMore();
            Accrete.Result result = source.accrete.call("verify", source.name);
            assertThat(result.out()).contains(source.name + ": 1 row of ", "\n  id=104321: differs in note\n");
            assertThat(result.exitCode()).isEqualTo(1);
        }
        assertThat(source.accrete.succeed("status", source.name)).contains("1 row differed", "error[rows-differ]");
        assertThat(source.status().findings()).extracting(Finding::rule).containsExactly(Rule.ROWS_DIFFER);
    }

    @Test
    void repairsWhatACascadeLeftBehind() {
        source.sql("CREATE TABLE parent (id INT PRIMARY KEY)", "INSERT INTO parent VALUES (1), (2), (3)");
        source.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE)");
        Assumptions.assumeFalse(new MySqlCatalog((MySqlConnection) source.server).logsCascades());
        source.approve("foreign-key-cascade").onboard().sync("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
        source.sql(
                "DELETE FROM parent WHERE id = 1",
                "UPDATE parent SET id = 9 WHERE id = 2",
                "SET sql_log_bin = 0",
                "INSERT INTO t VALUES (4, 3)");
        assertThat(source.accrete.succeed("verify", source.name, "--repair"))
                .contains("id=1: not in the source", "id=2: differs in p", "id=4: missing from the lake", "repaired");
        assertThat(source.assertCurrent().status().findings()).isEmpty();
        assertThat(source.accrete.succeed("verify", source.name)).contains("equal to the source, 3 rows");
    }
}
