package dev.accrete.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.schema.TableName;
import dev.accrete.source.SourceDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PostgresCommitsIT {
    private static final TableName TABLE = new TableName("public", "t");
    private static final Duration BRIEFLY = Duration.ofMillis(200);

    @Test
    void aCommitThatWaitsForAStandbyIsAwaitedAndAnOpenTransactionIsNot() throws Exception {
        try (ScratchPostgres server = ScratchPostgres.start(
                        "synchronous_standby_names=FIRST 1 (absent, *)", "synchronous_commit=local");
                PostgresConnection admin = new PostgresConnection(server.endpoint());
                PostgresConnection writer = new PostgresConnection(server.endpoint())) {
            admin.execute(
                    "CREATE TABLE public.t (id int) PARTITION BY LIST (id);"
                            + " CREATE TABLE public.part PARTITION OF public.t DEFAULT; CREATE ROLE reader LOGIN PASSWORD 'reader'");
            try (SourceDatabase seeing = SourceDatabase.open(server.endpoint());
                    SourceDatabase blind = SourceDatabase.open(server.endpoint().as("reader", "reader"))) {
                assertThat(seeing.warnings())
                        .anyMatch(warning -> warning.startsWith("synchronous_standby_names has *"));
                writer.execute("BEGIN; SET LOCAL synchronous_commit = on; INSERT INTO public.part VALUES (1)");
                seeing.awaitCommits(TABLE, BRIEFLY);

                CompletableFuture<?> commit = CompletableFuture.runAsync(() -> writer.execute("COMMIT"));
                String waiting = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
                await().pollInSameThread().until(() -> admin.isTrue("SELECT count(*) = 1" + waiting));
                for (SourceDatabase source : List.of(seeing, blind)) {
                    assertThatThrownBy(() -> source.awaitCommits(TABLE, BRIEFLY))
                            .hasMessageContaining("waiting for a synchronous standby");
                }

                admin.execute("SELECT pg_cancel_backend(pid)" + waiting);
                blind.awaitCommits(TABLE, Duration.ofMinutes(1));
                assertThat(admin.string("SELECT count(*) FROM public.t")).isEqualTo("1");
                commit.join();
            }
        }
    }
}
