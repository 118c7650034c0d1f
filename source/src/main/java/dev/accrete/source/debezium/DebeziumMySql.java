package dev.accrete.source.debezium;

import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Servers;
import dev.accrete.source.ReadinessProblem;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.MySqlDatabase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** MySQL behind a Debezium connector. */
public final class DebeziumMySql extends DebeziumDatabase {
    public DebeziumMySql(Servers servers) {
        super(servers, new MySqlDatabase(servers.primary()));
    }

    @Override
    boolean sendsDdl() {
        return true;
    }

    @Override
    List<ReadinessProblem> serverProblems() {
        try (MySqlConnection server = new MySqlConnection(endpoint)) {
            return Stream.of(Map.entry("binlog_format", "ROW"), Map.entry("binlog_row_image", "FULL"))
                    .filter(needed -> !server.variable(needed.getKey()).equals(needed.getValue()))
                    .map(needed -> new ReadinessProblem(
                            needed.getKey() + " is not " + needed.getValue(),
                            "set " + needed.getKey() + " to " + needed.getValue() + " on the server"))
                    .toList();
        }
    }

    @Override
    List<String> losses(TableName table, Losses losses) {
        try (MySqlConnection server = new MySqlConnection(endpoint)) {
            return losses.inMySql(
                    columnsWithDefaults(table),
                    server.strings(
                            "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ?"
                                    + " AND column_type = 'tinyint(1)'",
                            table.database(),
                            table.table()));
        }
    }
}
