package dev.accrete.source.mysql;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.text.Names;
import dev.accrete.source.ReadinessProblem;
import dev.accrete.source.SqlConnection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether a server and an account are fit for capture. */
final class MySqlReadiness {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlReadiness.class);

    private MySqlReadiness() {}

    static void check(MySqlConnection server) {
        String version = server.string("SELECT VERSION()");
        if (server.endpoint().dialect() == Dialect.TIDB) {
            try {
                server.string("SELECT TIDB_CURRENT_TSO()");
                return;
            } catch (SqlConnection.Refused e) {
                LOG.debug("The server refused TIDB_CURRENT_TSO()", e);
                throw AccreteException.usage(
                        server.endpoint() + " is version " + version + ", and has no TIDB_CURRENT_TSO()",
                        "use TiDB 7.5 or later, or mysql:// for MySQL");
            }
        }
        if (version.contains("TiDB")) {
            throw AccreteException.usage(
                    server.endpoint() + " is TiDB",
                    "write its URL with tidb://, and name TiCDC's brokers with --kafka");
        }
        if (server.kind() != server.endpoint().dialect()) {
            throw AccreteException.usage(
                    server.endpoint() + " is " + server.kind().product(),
                    "write its URL with " + server.kind() + "://");
        }
        if (server.version() < (server.isMariaDb() ? 100_600 : 80_000)) {
            throw AccreteException.usage(
                    server.endpoint() + " is version " + version, "Accrete needs MySQL 8.0 or MariaDB 10.6, or later");
        }
        List<ReadinessProblem> problems = new ArrayList<>();
        MySqlHosting hosting = MySqlHosting.of(server);
        if (!server.variable("log_bin").equals("ON")) {
            problems.add(new ReadinessProblem("the binary log is off (log_bin)", hosting.howToLog()));
        } else {
            filters(server, problems);
        }
        setting(server, hosting, "binlog_format", "ROW", problems);
        setting(server, hosting, "binlog_row_image", "FULL", problems);
        setting(server, hosting, "binlog_row_value_options", "", problems);
        if (server.isMariaDb()) {
            // Only the columns' names tell the hidden ones, of versioned tables and long keys, from DDL that was not
            // logged.
            setting(server, hosting, "binlog_row_metadata", "FULL", problems);
            if (!server.variable("binlog_storage_engine").isEmpty()) {
                problems.add(new ReadinessProblem(
                        "the binary log is kept inside InnoDB, which has no files and offsets to resume from",
                        "restart the server without --binlog-storage-engine"));
            }
        }
        if (List.of(server.variable("log_replica_updates"), server.variable("log_slave_updates"))
                        .contains("OFF")
                && (server.variable("read_only").startsWith("ON")
                        || server.variable("wsrep_on").equals("ON")
                        || hasSource(server))) {
            problems.add(new ReadinessProblem(
                    "it is a replica that does not log what it applies",
                    "restart it with " + (server.isMariaDb() ? "--log-slave-updates" : "--log-replica-updates")));
        }
        grants(server, problems);
        ReadinessProblem.failIfAny(server.endpoint(), problems);
    }

    static List<String> warnings(MySqlConnection server) {
        if (server.endpoint().dialect() == Dialect.TIDB) {
            return List.of();
        }
        List<String> warnings = new ArrayList<>();
        MySqlHosting hosting = MySqlHosting.of(server);
        hosting.warningOf(server.kind(), hosting.retention(server)).ifPresent(warnings::add);
        if (!server.isMariaDb() && !server.variable("gtid_mode").equals("ON")) {
            warnings.add(
                    "gtid_mode is not ON, so a failover to a replica would hold every table until it is re-onboarded");
        }
        return warnings;
    }

    /** Whether the server is set up to replicate from another, even if that is stopped now. */
    private static boolean hasSource(MySqlConnection server) {
        try {
            return !server.strings(
                            server.isMariaDb()
                                    ? "SHOW ALL REPLICAS STATUS"
                                    : server.version() < 80_022 ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS")
                    .isEmpty();
        } catch (SqlConnection.Refused e) {
            if (!e.lacksGrant()) {
                throw e;
            }
            LOG.debug("Whether it is a replica cannot be read until the missing grant is given: {}", e.serverMessage());
            return false;
        }
    }

    private static void setting(
            MySqlConnection server, MySqlHosting hosting, String name, String needed, List<ReadinessProblem> problems) {
        String value = server.variable(name);
        if (!value.equals(needed) && !value.isEmpty()) {
            problems.add(new ReadinessProblem(
                    name + " is " + value + ", not " + (needed.isEmpty() ? "empty" : needed),
                    hosting.howToSet(server.kind(), name, needed)));
        }
    }

    private static void filters(MySqlConnection server, List<ReadinessProblem> problems) {
        try {
            String filters = server.query(Binlog.statusStatement(server), row -> row.getString(3) + row.getString(4))
                    .get(0);
            if (!filters.isEmpty()) {
                // These filters go by a session's current database, so they can hide DDL on any table.
                problems.add(new ReadinessProblem(
                        "the binary log is filtered by database",
                        "restart the server without --binlog-do-db and --binlog-ignore-db"));
            }
        } catch (SqlConnection.Refused e) {
            if (!e.lacksGrant()) {
                throw e;
            }
            LOG.debug(
                    "The binary log's filters cannot be read until the missing grant is given: {}", e.serverMessage());
        }
    }

    /** SHOW GRANTS includes what the active roles give. */
    private static void grants(MySqlConnection server, List<ReadinessProblem> problems) {
        List<String> grants = server.strings("SHOW GRANTS").stream()
                .filter(grant -> grant.startsWith("GRANT "))
                .toList();
        String account = Arrays.stream(server.string("SELECT CURRENT_USER()").split("@(?=[^@]*$)", 2))
                .map(Names::backticks)
                .collect(joining("@"));
        for (String privilege :
                List.of("REPLICATION SLAVE", server.isMariaDb() ? "BINLOG MONITOR" : "REPLICATION CLIENT")) {
            if (grants.stream()
                    .noneMatch(grant ->
                            grant.matches("GRANT .*(ALL PRIVILEGES|" + privilege + ")\\b.* ON \\*\\.\\* TO .*"))) {
                problems.add(new ReadinessProblem(
                        "the account lacks " + privilege, "GRANT " + privilege + " ON *.* TO " + account + ";"));
            }
        }
        if (grants.stream().noneMatch(grant -> grant.matches("GRANT .*\\b(ALL PRIVILEGES|SELECT)\\b.* ON .*"))) {
            problems.add(new ReadinessProblem(
                    "the account lacks SELECT", "GRANT SELECT ON your_database.* TO " + account + ";"));
        }
    }
}
