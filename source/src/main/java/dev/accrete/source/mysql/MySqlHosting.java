package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.text.Span;
import dev.accrete.source.SqlConnection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who runs a MySQL server, which decides how its settings are changed and how long it keeps its binary log. */
public enum MySqlHosting {
    OWN(""),
    RDS("the instance's DB parameter group"),
    AURORA("the DB cluster parameter group"),
    CLOUD_SQL("the instance's database flags"),
    AZURE("the server's parameters");

    /** The log should outlast an outage over a weekend. */
    private static final Duration SHORT_RETENTION = Duration.ofDays(3);

    private static final Logger LOG = LoggerFactory.getLogger(MySqlHosting.class);
    private static final int NO_GRANT_ON_ROUTINE = 1370;

    /** Where its settings are, if SET PERSIST is forbidden. */
    private final String settings;

    MySqlHosting(String settings) {
        this.settings = settings;
    }

    public static MySqlHosting of(MySqlConnection server) {
        return of(server
                .query(
                        "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('aurora_version', 'basedir', 'version', 'aad_auth_only')",
                        row -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    static MySqlHosting of(Map<String, String> variables) {
        String version = variables.getOrDefault("version", "");
        if (variables.containsKey("aurora_version")) {
            return AURORA;
        }
        if (variables.getOrDefault("basedir", "").startsWith("/rdsdbbin/")) {
            return RDS;
        }
        if (version.contains("-google")) {
            return CLOUD_SQL;
        }
        return version.contains("-azure") || variables.containsKey("aad_auth_only") ? AZURE : OWN;
    }

    String howToSet(Dialect kind, String name, String value) {
        String assignment = name + " = " + (value.matches("\\d+") ? value : "'" + value + "'") + ";";
        if (this == OWN && kind == Dialect.MARIADB) {
            return "SET GLOBAL " + assignment + " -- and in the server's option file, to outlast a restart";
        }
        return this == OWN
                ? "SET PERSIST " + assignment
                : "set " + name + " to " + (value.isEmpty() ? "nothing" : value) + " in " + settings
                        + (this == AURORA ? ", and reboot the writer" : "");
    }

    String howToLog() {
        return switch (this) {
            case OWN -> "restart the server with --log-bin, and without --skip-log-bin";
            case RDS -> "turn on automated backups, with a retention period of a day or more";
            case AURORA -> howToSet(Dialect.MYSQL, "binlog_format", "ROW");
            case CLOUD_SQL -> "turn on point-in-time recovery: gcloud sql instances patch INSTANCE --enable-bin-log";
            case AZURE -> "use a flexible server, whose binary log is always on";
        };
    }

    private boolean isAmazon() {
        return this == RDS || this == AURORA;
    }

    /** For how long the binary log is sure to be kept. Empty if there is no limit, or if the account may not ask. */
    public Optional<Duration> retention(MySqlConnection server) {
        if (!isAmazon()) {
            Duration expiry = Duration.ofSeconds(Long.parseLong(server.variable("binlog_expire_logs_seconds")));
            // Azure takes zero for "as soon as possible", where MySQL means "never".
            return expiry.isZero() && this != AZURE ? Optional.empty() : Optional.of(expiry);
        }
        try {
            // Amazon purges the log from outside the server, and as soon as it can while this is null.
            return server
                    .query(
                            "CALL mysql.rds_show_configuration()",
                            row -> Map.entry(row.getString(1), requireNonNullElse(row.getString(2), "0")))
                    .stream()
                    .filter(setting -> setting.getKey().equals("binlog retention hours"))
                    .map(setting -> Duration.ofHours(Long.parseLong(setting.getValue())))
                    .findFirst();
        } catch (SqlConnection.Refused e) {
            if (e.code() != NO_GRANT_ON_ROUTINE) {
                throw e;
            }
            LOG.debug("The binary log's retention cannot be read: {}", e.serverMessage());
            return Optional.empty();
        }
    }

    Optional<String> warningOf(Dialect kind, Optional<Duration> retention) {
        String week = "For a week: "
                + (isAmazon()
                        ? "CALL mysql.rds_set_configuration('binlog retention hours', 168);"
                        : howToSet(kind, "binlog_expire_logs_seconds", "604800"));
        if (retention.isEmpty() && isAmazon()) {
            return Optional.of(
                    "the account may not ask how long the binary log is kept, and by default it is not kept at all."
                            + " Grant it EXECUTE ON PROCEDURE mysql.rds_show_configuration. " + week);
        }
        return retention
                .filter(kept -> kept.compareTo(SHORT_RETENTION) < 0)
                .map(kept -> (kept.isZero()
                                ? "the server removes its binary log as soon as it can, and any stop of Accrete may hold every table. "
                                : "the server keeps its binary log for only " + Span.roughly(kept)
                                        + ", and a longer stop of Accrete holds every table. ")
                        + week);
    }
}
