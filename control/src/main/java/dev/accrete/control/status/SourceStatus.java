package dev.accrete.control.status;

import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.Replication;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL source's replication slot, as `status --json` prints it.
 *
 * @param retainedWalBytes what the server keeps for the slot; absent if there is none yet, or no answer
 */
public record SourceStatus(
        String name, String slot, @Nullable Long retainedWalBytes, String detail) {
    /** `status` must answer quickly whatever the network does. */
    private static final Map<String, String> IMPATIENT = Map.of("loginTimeout", "1.5", "socketTimeout", "2");

    /** Of the PostgreSQL sources that have tables. */
    public static List<SourceStatus> of(Project project) {
        List<String> contracts = project.contractFiles();
        return project.settings().sources().keySet().parallelStream()
                .filter(name -> contracts.stream().anyMatch(file -> file.startsWith("tables/" + name + "/")))
                .flatMap(name -> of(project, name).stream())
                .toList();
    }

    /** For how long a MySQL source keeps its binary log: the shortest among shards. Empty for no limit, or no answer. */
    public static Optional<Duration> logRetention(Project project, String name) {
        try {
            return project.servers(name).all().values().stream()
                    .filter(endpoint -> endpoint.dialect() == Dialect.MYSQL)
                    .map(endpoint -> {
                        try (MySqlConnection server = new MySqlConnection(endpoint)) {
                            return server.logRetention();
                        }
                    })
                    .filter(kept -> !kept.isZero())
                    .min(Comparator.naturalOrder());
        } catch (RuntimeException unreachable) {
            return Optional.empty();
        }
    }

    private static Optional<SourceStatus> of(Project project, String name) {
        Endpoint endpoint;
        try {
            endpoint = project.servers(name).primary();
        } catch (AccreteException withoutSecrets) {
            return Optional.empty();
        }
        if (endpoint.dialect() != Dialect.POSTGRES) {
            return Optional.empty();
        }
        try (PostgresConnection server = new PostgresConnection(endpoint, IMPATIENT)) {
            Replication replication = new Replication(server);
            String weaker = replication.triggerState().isEmpty()
                    ? "there is no DDL trigger, so the catalog is compared instead"
                    : "";
            return Optional.of(replication
                    .slot()
                    .map(slot -> slot.lost()
                            ? new SourceStatus(name, endpoint.slot(), null, "the server has given it up")
                            : new SourceStatus(name, endpoint.slot(), slot.retainedBytes(), weaker))
                    .orElse(new SourceStatus(name, endpoint.slot(), null, "the next sync creates it")));
        } catch (RuntimeException e) {
            return Optional.of(new SourceStatus(
                    name, endpoint.slot(), null, AccreteException.from(e, "").getMessage()));
        }
    }

    @Override
    public String toString() {
        return name + ": the slot " + slot
                + (retainedWalBytes == null
                        ? ""
                        : String.format(
                                Locale.ROOT, " retains %,.1f MiB of WAL", retainedWalBytes / (double) (1 << 20)))
                + (detail.isEmpty() ? "" : ": " + detail);
    }
}
