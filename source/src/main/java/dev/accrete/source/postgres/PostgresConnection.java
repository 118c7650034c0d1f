package dev.accrete.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Names;
import dev.accrete.source.SourceSocketFactory;
import dev.accrete.source.WatchedConnection;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** A connection to PostgreSQL, which prints every value in one way whatever the server's defaults are. */
public final class PostgresConnection extends WatchedConnection {
    private static final String SETTINGS =
            "SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = postgres; SET extra_float_digits = 3;"
                    + " SET bytea_output = hex; SET search_path = pg_catalog; SET standard_conforming_strings = on; SET quote_all_identifiers = off; SET jit = off;"
                    // A policy must fail a read rather than hide rows from it.
                    + " SET row_security = off; SET statement_timeout = 0; SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0";

    public PostgresConnection(Endpoint endpoint) {
        this(endpoint, Map.of());
    }

    /** {@code options} are the driver's, and override the usual ones. */
    public PostgresConnection(Endpoint endpoint, Map<String, String> options) {
        super(endpoint, connect(endpoint, options));
        int major = Integer.parseInt(string("SHOW server_version_num")) / 10_000;
        if (major < 14) {
            close();
            throw AccreteException.usage(endpoint + " is version " + major, "Accrete needs PostgreSQL 14 or later");
        }
        executeShort(SETTINGS);
    }

    private static Connection connect(Endpoint endpoint, Map<String, String> more) {
        try {
            return logIn(endpoint, more);
        } catch (SQLException e) {
            throw switch (requireNonNullElse(e.getSQLState(), "")) {
                case "28P01" -> wrongPassword(endpoint);
                case "08004" ->
                    endpoint.password().isEmpty()
                                    && String.valueOf(e.getMessage()).contains("password")
                            ? wrongPassword(endpoint)
                            : unreachable(endpoint, e);
                case "28000", "3D000", "42501" ->
                    AccreteException.usage(
                            endpoint + ": " + e.getMessage(),
                            "check the user and the database in the URL, and the server's pg_hba.conf");
                default -> loginFailure(endpoint, e);
            };
        }
    }

    @Override
    protected Connection logInAgain() throws SQLException {
        return logIn(endpoint(), Map.of());
    }

    private static Connection logIn(Endpoint endpoint, Map<String, String> more) throws SQLException {
        Properties options = new Properties();
        options.putAll(Map.of(
                "user",
                endpoint.user(),
                "password",
                endpoint.password(),
                "connectTimeout",
                "10",
                "ApplicationName",
                "accrete",
                "binaryTransfer",
                "false",
                "tcpKeepAlive",
                "true",
                "gssEncMode",
                "disable",
                "sslmode",
                Names.label(endpoint.tls().mode())));
        if (!endpoint.tls().authority().isEmpty()) {
            options.put("sslrootcert", endpoint.tls().authority());
        } else if (endpoint.tls().verifies()) {
            options.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
        }
        options.put("socketTimeout", Long.toString(ANSWER_LIMIT.toSeconds()));
        options.put("socketFactory", SourceSocketFactory.class.getName());
        options.putAll(more);
        return requireNonNull(new Driver()
                .connect(
                        "jdbc:postgresql://" + endpoint.host() + ":" + endpoint.port() + "/"
                                + Endpoint.encode(endpoint.database()),
                        options));
    }

    @Override
    protected boolean lacksGrant(SQLException refusal) {
        return "42501".equals(refusal.getSQLState());
    }

    public boolean isTrue(String sql, Object... parameters) {
        return strings(sql, parameters).contains("t");
    }

    public PGConnection driver() {
        return (PGConnection) jdbc();
    }

    public boolean isInTransaction() {
        return ((BaseConnection) jdbc()).getTransactionState() != TransactionState.IDLE;
    }

    /** Runs a COPY FROM STDIN. */
    public void copy(String sql, String rows) {
        runLong(() -> {
            try {
                driver().getCopyAPI().copyIn(sql, new StringReader(rows));
            } catch (SQLException e) {
                throw failure(e);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** The driver fetches a result in parts only inside a transaction. */
    void begin() {
        try {
            jdbc().setAutoCommit(false);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public static String quoted(TableName table) {
        return Names.doubleQuotes(table.database()) + "." + Names.doubleQuotes(table.table());
    }

    /** Closes politely, since the server logs every connection that is merely dropped. */
    @Override
    public void close() {
        try {
            jdbc().close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
