package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.lake.LocalFileIO;
import dev.accrete.plan.facts.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class IngestFailureIT extends OnSharedProject {
    /** The two tables share a job that no other test restarts. */
    private static final String JOB = "failing";

    @Test
    void aTableThatCannotBeWrittenFailsAloneAndRecoversWithEveryRow() throws IOException {
        try (Source healthy = Shared.source()) {
            healthy.sql(TABLE, ROWS).sink("job: " + JOB).accrete.onboard(healthy.name);
            source.sql(TABLE, ROWS).sink("job: " + JOB + "\nmerge-interval: 1s").onboard();
            healthy.sync("UPDATE t SET n = 11 WHERE id = 1");
            long submitted = submissions();

            Path obstacle =
                    Files.createFile(Path.of(source.cdc().location().substring(LocalFileIO.SCHEME.length()), "data"));
            source.sql("INSERT INTO t VALUES (4, 40, 'four')", "DELETE FROM t WHERE id = 1");
            await().atMost(Accrete.PATIENCE).until(() -> source.status().state() == State.FAILED);
            assertThat(source.status().error().message())
                    .contains("cannot be written to its CDC table", obstacle.toString());
            source.sql("UPDATE t SET note = 'while it failed'");
            healthy.sync("INSERT INTO t VALUES (4, 40, 'four')").assertCurrent();

            Files.delete(obstacle);
            Accrete.eventually().untilAsserted(source::assertCurrent);
            source.sync("INSERT INTO t VALUES (5, 50, 'five')").assertCurrent();
            assertThat(Rows.column(source.cdc(), "_accrete_position"))
                    .hasSize(6)
                    .doesNotHaveDuplicates();
            assertThat(submissions()).isPositive().isEqualTo(submitted);
            healthy.accrete.succeed("offboard", healthy.name);
        }
    }

    private long submissions() {
        return source.accrete
                .read(".accrete/logs/flink.log")
                .lines()
                .filter(line -> line.contains("the job " + JOB + " is "))
                .count();
    }
}
