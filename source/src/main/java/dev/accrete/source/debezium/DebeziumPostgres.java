package dev.accrete.source.debezium;

import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Servers;
import dev.accrete.source.ReadinessProblem;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.PostgresDatabase;
import java.util.List;

/** PostgreSQL behind a Debezium connector. */
public final class DebeziumPostgres extends DebeziumDatabase {
    public DebeziumPostgres(Servers servers) {
        super(servers, new PostgresDatabase(servers.primary()));
    }

    @Override
    boolean sendsDdl() {
        return false;
    }

    @Override
    List<ReadinessProblem> serverProblems() {
        String name = settings().publication();
        try (PostgresConnection server = new PostgresConnection(endpoint)) {
            List<Boolean> whole = server.query(
                    "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate FROM pg_publication WHERE pubname = ?",
                    row -> row.getBoolean(1),
                    name);
            if (whole.isEmpty()) {
                return List.of(
                        new ReadinessProblem(
                                "the database has no publication " + name,
                                "name the connector's database in the URL, and its publication with --connector-setting publication.name=NAME"));
            }
            return whole.get(0)
                    ? List.of()
                    : List.of(new ReadinessProblem(
                            "the publication " + name + " leaves changes out",
                            "ALTER PUBLICATION " + name + " SET (publish = 'insert, update, delete, truncate');"));
        }
    }

    @Override
    List<String> losses(TableName table, Losses losses) {
        return losses.inPostgres();
    }
}
