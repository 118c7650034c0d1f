package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.plan.facts.State;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ScratchMySql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@Tag("long")
class ShardsIT {
    private final Map<String, Source> shards = new TreeMap<>();

    /** The shards' rows, each with null for the columns that it does not have yet. */
    private List<String> rows(String columns) {
        List<String> rows = new ArrayList<>();
        shards.forEach((name, shard) -> {
            List<String> own = shard.rows();
            String missing =
                    "|null".repeat(columns.split("\\|", -1).length - own.get(0).split("\\|", -1).length);
            own.stream().skip(1).forEach(row -> rows.add(row + missing + "|" + name));
        });
        return Stream.concat(
                        Stream.of(columns + "|_accrete_shard"), rows.stream().sorted())
                .toList();
    }

    @Test
    void threeShardsAreMigratedOneAfterAnotherUnderWrites() {
        Accrete accrete = Mixed.PROJECT;
        String password = Shared.MYSQL.endpoint().password();
        try (ScratchMySql second = Shared.mysql();
                MySqlConnection admin = new MySqlConnection(second.endpoint())) {
            admin.execute("ALTER USER root@localhost IDENTIFIED BY '" + password + "'");
            Endpoint west = second.endpoint().withPassword(password);
            accrete.succeed(
                    "init",
                    Accrete.url(Shared.MYSQL.endpoint()),
                    "--name",
                    "fleet",
                    "--shard",
                    "east",
                    "--databases",
                    "shop=shop_*");
            accrete.succeed("init", Accrete.url(west), "--name", "fleet", "--shard", "west");
            Map.of("east/shop_1", Shared.MYSQL.endpoint(), "east/shop_2", Shared.MYSQL.endpoint(), "west/shop_3", west)
                    .forEach((name, server) -> shards.put(
                            name,
                            new Source(server, accrete, "fleet", name.substring(5))
                                    .sql(OnSharedProject.TABLE)
                                    .fill(30, "n, 0, 'twelve letters'")));
            try (Source whole = new Source(Shared.MYSQL.endpoint(), accrete, "fleet", "shop")) {
                migrate(whole);
            } finally {
                accrete.succeed("offboard", "fleet:*");
                shards.values().forEach(Source::close);
            }
        }
    }

    private void migrate(Source whole) {
        List<Source> inOrder = List.copyOf(shards.values());
        List<Writer> writers = inOrder.stream().map(shard -> shard.writer(30)).toList();
        try {
            whole.onboard().sync();
            inOrder.get(0).sql("ALTER TABLE t ADD tier INT NOT NULL DEFAULT 1, MODIFY id BIGINT");
            whole.sync();
            Mixed.PROJECT.engine("capture-fleet").destroyForcibly();
            inOrder.get(2).sql("ALTER TABLE t ADD tier INT NOT NULL DEFAULT 3, MODIFY id BIGINT");
            writers.forEach(Writer::awaitMore);
            assertThat(Rows.column(whole.sync().base(), "n").stream()
                            .mapToInt(n -> (Integer) n)
                            .sum())
                    .as("whole transactions only")
                    .isZero();
        } finally {
            writers.forEach(Writer::close);
        }
        assertThat(Rows.ofLake(whole.sync().base())).isEqualTo(rows("id|n|note|tier"));
        inOrder.get(1).sql("ALTER TABLE t ADD tier INT NOT NULL DEFAULT 2, MODIFY id BIGINT");
        whole.sync();
        List<String> migrated = rows("id|n|note|tier");
        assertThat(Rows.ofLake(whole.base())).isEqualTo(migrated);
        assertThat(whole.accrete
                        .git("log", "--oneline", "--", whole.status().generated())
                        .lines())
                .as("onboarding, and one rollout")
                .hasSize(2);

        inOrder.get(1).sql("ALTER TABLE t MODIFY note VARBINARY(20)");
        whole.sync();
        assertThat(whole.assertHeld("change-type", migrated)
                        .status()
                        .findings()
                        .get(0)
                        .message())
                .contains("east/shop_2");
        assertThat(whole.approve("change-type", "note")
                        .sync()
                        .status()
                        .findings()
                        .get(0)
                        .message())
                .contains("varchar(20) on east/shop_1, west/shop_3; varbinary(20) on east/shop_2");
        inOrder.get(0).sql("ALTER TABLE t MODIFY note VARBINARY(20)");
        inOrder.get(2).sql("ALTER TABLE t MODIFY note VARBINARY(20)");
        whole.sync();
        assertThat(whole.status().state()).as(whole.status().toString()).isEqualTo(State.CURRENT);
        assertThat(Rows.ofLake(whole.base())).isEqualTo(rows("id|n|note|tier"));
    }
}
