package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JDBC connection whose failures are told in a user's words. */
public final class MySqlConnection implements AutoCloseable {
    private static final int ACCESS_DENIED = 1045;
    private static final Set<Integer> NOT_GRANTED = Set.of(1044, 1142, 1143, 1227);

    private final Endpoint endpoint;
    private final Connection connection;

    @FunctionalInterface
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    /** The server answered, with an error. */
    public static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final int code;
        private final String words;

        Refused(SQLException refusal, AccreteException told) {
            super(told.getMessage(), told);
            code = refusal.getErrorCode();
            words = String.valueOf(refusal.getMessage());
        }

        /** The server's own. */
        public String words() {
            return words;
        }

        public int code() {
            return code;
        }

        public boolean lacksGrant() {
            return NOT_GRANTED.contains(code);
        }
    }

    public MySqlConnection(Endpoint endpoint) {
        this.endpoint = endpoint;
        Properties options = new Properties();
        options.putAll(Map.of(
                "user",
                endpoint.user(),
                "password",
                endpoint.password(),
                "connectTimeout",
                "10000",
                "allowPublicKeyRetrieval",
                "true",
                "openTelemetry",
                "DISABLED",
                // The server converts text, since Java's character sets differ from its own in places.
                "characterEncoding",
                "UTF-8",
                "characterSetResults",
                "UTF-8",
                "tinyInt1isBit",
                "false",
                // The server's defaults must not pad, shift, cut short or dirty what is read.
                "sessionVariables",
                "sql_mode='',time_zone='+00:00',net_write_timeout=3600,max_execution_time=0,sql_select_limit=DEFAULT,"
                        + "transaction_isolation='REPEATABLE-READ',lock_wait_timeout=10",
                "jdbcCompliantTruncation",
                "false"));
        try {
            connection = requireNonNull(new com.mysql.cj.jdbc.Driver()
                    .connect("jdbc:mysql://" + endpoint.host() + ":" + endpoint.port() + "/", options));
        } catch (SQLException e) {
            if (e.getErrorCode() == ACCESS_DENIED) {
                throw AccreteException.usage(
                        endpoint + " refused the user name or the password",
                        "correct them: in the URL for `accrete init`, and in accrete.yaml and .env afterwards");
            }
            throw unreachable(e);
        }
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper, Object... parameters) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<T> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    rows.add(mapper.map(result));
                }
            }
            return rows;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The first column of each row. */
    public List<String> strings(String sql, Object... parameters) {
        return query(sql, row -> requireNonNullElse(row.getString(1), ""), parameters);
    }

    public String string(String sql, Object... parameters) {
        return strings(sql, parameters).get(0);
    }

    public void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Rows one at a time, however many there are. The statement ends with its result or with the connection. */
    ResultSet stream(String sql) throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(Integer.MIN_VALUE);
        statement.closeOnCompletion();
        return statement.executeQuery(sql);
    }

    /** As MySQL counts versions: 80402 is 8.4.2. */
    public int version() {
        Matcher parts = Pattern.compile("(\\d+)\\.(\\d+)\\.(\\d+)").matcher(string("SELECT VERSION()"));
        return parts.lookingAt()
                ? Integer.parseInt(parts.group(1)) * 10_000
                        + Integer.parseInt(parts.group(2)) * 100
                        + Integer.parseInt(parts.group(3))
                : 0;
    }

    /** Empty if this server has no such variable. */
    public String variable(String name) {
        return query("SHOW GLOBAL VARIABLES WHERE Variable_name = ?", row -> row.getString(2), name).stream()
                .findFirst()
                .orElse("");
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    RuntimeException failure(SQLException e) {
        if (requireNonNullElse(e.getSQLState(), "").startsWith("08")) {
            return unreachable(e);
        }
        String message = endpoint + ": " + e.getMessage();
        return new Refused(
                e,
                NOT_GRANTED.contains(e.getErrorCode())
                        ? AccreteException.usage(message, "have an administrator grant that privilege")
                        : AccreteException.broken(message, "check the server, then try again"));
    }

    private AccreteException unreachable(SQLException e) {
        Throwable cause = e;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String why = cause instanceof java.net.UnknownHostException
                ? "no such host"
                : requireNonNullElse(cause.getMessage(), "no answer")
                        .lines()
                        .findFirst()
                        .orElse("");
        return AccreteException.broken(
                "cannot reach " + endpoint + ": " + why,
                "check the host and the port, and that MySQL is running and takes TCP connections");
    }

    @Override
    public void close() {
        try {
            // close() would first read the rest of a streamed result.
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
