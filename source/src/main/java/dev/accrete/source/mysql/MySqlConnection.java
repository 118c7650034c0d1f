package dev.accrete.source.mysql;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.jdbc.Driver;
import com.mysql.cj.protocol.StandardSocketFactory;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.KeyStores;
import dev.accrete.source.Passwords;
import dev.accrete.source.SourceSocketFactory;
import dev.accrete.source.WatchedConnection;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A connection to MySQL, whose reads do not depend on the server's defaults. */
public final class MySqlConnection extends WatchedConnection {
    private static final int ACCESS_DENIED = 1045;
    private static final Set<Integer> NOT_GRANTED = Set.of(1044, 1142, 1143, 1227);

    private static final String UNLIMITED = Long.toUnsignedString(-1);

    /** Set at the login, since they could cut any query short. DEFAULT would not do, as it means the server's own value. */
    private static final String LIMITS = "sql_select_limit=" + UNLIMITED + ",max_join_size=" + UNLIMITED;

    /** Every other setting that Accrete depends on. */
    private static final Map<String, String> SETTINGS = Map.ofEntries(
            // How values and definitions print.
            entry("sql_mode", "''"),
            entry("time_zone", "'+00:00'"),
            entry("old_mode", "'UTF8_IS_UTF8MB3'"),
            entry("sql_quote_show_create", "ON"),
            entry("show_gipk_in_create_table_and_information_schema", "ON"),
            entry("group_concat_max_len", "1073741824"),
            // Which rows a query gives.
            entry("sql_auto_is_null", "OFF"),
            entry("transaction_isolation", "'REPEATABLE-READ'"),
            entry("tx_isolation", "'REPEATABLE-READ'"),
            entry("system_versioning_asof", "DEFAULT"),
            entry("use_secondary_engine", "OFF"),
            // What a read costs the server.
            entry("sql_buffer_result", "OFF"),
            entry("lock_wait_timeout", "10"),
            // How long the server waits for Accrete.
            entry("net_write_timeout", "3600"),
            entry("idle_transaction_timeout", "0"),
            entry("idle_readonly_transaction_timeout", "0"),
            entry("wait_timeout", "2147483"));

    /** Adapts {@link SourceSocketFactory} to the driver's own kind of factory. */
    public static final class Sockets extends StandardSocketFactory {
        @Override
        protected Socket createSocket(PropertySet properties) {
            return new SourceSocketFactory().createSocket();
        }
    }

    public MySqlConnection(Endpoint endpoint) {
        super(endpoint, connect(endpoint));
        // Each kind and version of server lacks some of the settings, so the server is asked which it has.
        executeShort(strings(SETTINGS.keySet().stream()
                        .collect(joining("', '", "SHOW SESSION VARIABLES WHERE Variable_name IN ('", "')")))
                .stream()
                .map(name -> name + " = " + SETTINGS.get(name))
                .collect(joining(", ", "SET SESSION ", "")));
    }

    private static Connection connect(Endpoint endpoint) {
        try {
            return logIn(endpoint);
        } catch (SQLException e) {
            throw e.getErrorCode() == ACCESS_DENIED ? wrongPassword(endpoint) : loginFailure(endpoint, e);
        }
    }

    @Override
    protected Connection logInAgain() throws SQLException {
        return logIn(endpoint());
    }

    private static Map<String, String> keyStore(String use, Path store) {
        return Map.of(
                use + "CertificateKeyStoreUrl",
                store.toUri().toString(),
                use + "CertificateKeyStoreType",
                "PKCS12",
                use + "CertificateKeyStorePassword",
                KeyStores.PASSWORD);
    }

    private static Connection logIn(Endpoint endpoint) throws SQLException {
        return Passwords.logIn(endpoint, password -> logIn(endpoint, password));
    }

    private static Connection logIn(Endpoint endpoint, String password) throws SQLException {
        Properties options = new Properties();
        options.putAll(Map.of(
                "user",
                endpoint.user(),
                "password",
                password,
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
                "sessionVariables",
                LIMITS,
                "jdbcCompliantTruncation",
                "false"));
        options.put("socketTimeout", Long.toString(ANSWER_LIMIT.toMillis()));
        options.put("socketFactory", Sockets.class.getName());
        options.put("sslMode", endpoint.tls().mode().mySqlName());
        KeyStores.authorities(endpoint.tls()).ifPresent(store -> options.putAll(keyStore("trust", store)));
        KeyStores.identity(endpoint.tls()).ifPresent(store -> options.putAll(keyStore("client", store)));
        Connection connection = requireNonNull(
                new Driver().connect("jdbc:mysql://" + endpoint.host() + ":" + endpoint.port() + "/", options));
        try (Statement statement = connection.createStatement()) {
            statement.execute(isMariaDb(connection) ? "SET max_statement_time = 0" : "SET max_execution_time = 0");
        }
        return connection;
    }

    private static boolean isMariaDb(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    }

    /** By what the server says of itself, whatever the URL's scheme is. It asks the server nothing. */
    public boolean isMariaDb() {
        try {
            return isMariaDb(jdbc());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The kind that the server is. Only its URL tells that TiDB is meant, since that needs a changefeed too. */
    public Dialect kind() {
        return isMariaDb() ? Dialect.MARIADB : endpoint().dialect() == Dialect.TIDB ? Dialect.TIDB : Dialect.MYSQL;
    }

    @Override
    protected boolean lacksGrant(SQLException refusal) {
        return NOT_GRANTED.contains(refusal.getErrorCode());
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
}
