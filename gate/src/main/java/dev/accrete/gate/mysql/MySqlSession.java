package dev.accrete.gate.mysql;

import dev.accrete.core.mysql.CharacterSets;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.gate.Observer;
import dev.accrete.gate.Session;
import dev.accrete.gate.SqlFile;
import dev.accrete.gate.SqlScript;
import dev.accrete.gate.ToolVariables;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.binlog.QueryEvents;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Runs files as the mysql client would, all in one connection. */
final class MySqlSession implements Session {
    private static final int SYNTAX_ERROR = 1064;
    private static final int DATABASE_EXISTS = 1007;
    private static final Pattern PROGRAM = Pattern.compile(
            "(?is)CREATE\\s+(OR\\s+REPLACE\\s+)?(DEFINER\\s*=\\s*\\S+\\s+)?(PROCEDURE|FUNCTION|TRIGGER|EVENT)\\b.*");

    /** What mysqldump writes for a server's replication, which a scratch server neither needs nor takes. */
    private static final Pattern REPLICATION =
            Pattern.compile("(?is)SET\\s+@@GLOBAL\\.GTID_PURGED.*|CHANGE\\s+(MASTER|REPLICATION)\\b.*");

    private final MySqlConnection connection;
    private final String database;
    private final MySqlConnection admin;
    private Settings settings;
    private Settings ofLastStatement;

    /** The settings under which a statement runs. */
    record Settings(
            long sqlMode, boolean explicitTimestampDefaults, boolean logged, String timeZone, String characterSet) {}

    MySqlSession(MySqlConnection connection, MySqlConnection admin, String database) {
        this.connection = connection;
        this.admin = admin;
        this.database = database;
        settings = settings();
        ofLastStatement = settings;
    }

    @Override
    public List<SqlScript.Comment> run(SqlFile file, Consumer<SqlScript.Statement> ran) {
        MySqlScript script = new MySqlScript(file.text());
        for (Optional<SqlScript.Statement> next = next(script); next.isPresent(); next = next(script)) {
            SqlScript.Statement statement = next.get();
            ofLastStatement = settings;
            if (!REPLICATION.matcher(statement.sql()).matches()) {
                statement = execute(file, script, statement);
            }
            // A dump has thousands of INSERTs and none changes a setting, so the settings are not read again after one.
            if (!statement.sql().regionMatches(true, 0, "INSERT", 0, 6)) {
                settings = settings();
            }
            ran.accept(statement);
        }
        connection.execute("UNLOCK TABLES");
        return script.takeComments();
    }

    @Override
    public void runInAnyOrder(List<SqlFile> files, BiConsumer<SqlFile, SqlScript.Statement> ran) {
        connection.execute("SET foreign_key_checks = 0");
        files.forEach(file -> run(file, statement -> ran.accept(file, statement)));
    }

    /** MySQL commits each DDL statement by itself. */
    @Override
    public boolean isInTransaction() {
        return false;
    }

    @Override
    public Endpoint endpoint() {
        return admin.endpoint();
    }

    @Override
    public Observer observe() {
        return new MySqlObserver(
                admin, from -> ShownStatements.since(admin, from, ofLastStatement), () -> ofLastStatement.logged);
    }

    @Override
    public Observer observeOthers() {
        return new MySqlObserver(admin, from -> QueryEvents.since(admin, from), () -> true);
    }

    @Override
    public Map<String, String> openToTools() {
        Endpoint server = endpoint().withDatabase(database);
        // Tools know MariaDB's own scheme only in JDBC.
        Map<String, String> variables =
                ToolVariables.of(server, "mysql", admin.kind().toString());
        variables.putAll(Map.of(
                "MYSQL_HOST",
                server.host(),
                "MYSQL_TCP_PORT",
                String.valueOf(server.port()),
                "MYSQL_PWD",
                server.password()));
        return variables;
    }

    @Override
    public Activity activity() {
        return new Activity(
                admin.query("SHOW GLOBAL STATUS LIKE 'Connections'", row -> row.getLong(2))
                        .get(0),
                new Binlog(admin, new MySqlCatalog(admin)).end().toString());
    }

    private Optional<SqlScript.Statement> next(SqlScript script) {
        return script.next((settings.sqlMode & Mode.NO_BACKSLASH_ESCAPES.mask()) == 0);
    }

    /**
     * Migration tools need no DELIMITER, so a stored program that was cut at a semicolon is extended until the server
     * accepts it. Returns the statement as it ran.
     */
    private SqlScript.Statement execute(SqlFile file, MySqlScript script, SqlScript.Statement statement) {
        String sql = statement.sql();
        while (true) {
            try {
                connection.execute(sql);
                return new SqlScript.Statement(sql, statement.line(), statement.comments());
            } catch (SqlConnection.Refused e) {
                if (e.code() == DATABASE_EXISTS && e.serverMessage().contains("'" + database + "'")) {
                    return statement;
                }
                boolean cutShort = e.code() == SYNTAX_ERROR
                        && e.serverMessage().contains("near ''")
                        && script.endsAtSemicolons()
                        && PROGRAM.matcher(sql).matches();
                SqlScript.Statement more = (cutShort ? next(script) : Optional.<SqlScript.Statement>empty())
                        .orElseThrow(() -> Session.refused(file, statement, e));
                sql += ";\n" + more.sql();
            }
        }
    }

    private Settings settings() {
        return connection
                .query(
                        "SELECT @@sql_mode, @@explicit_defaults_for_timestamp, @@sql_log_bin, @@time_zone, @@character_set_connection",
                        row -> {
                            List<String> modes = List.of(row.getString(1).split(",", -1));
                            long bits = Arrays.stream(Mode.values())
                                    .filter(mode -> modes.contains(mode.name()))
                                    .mapToLong(Mode::mask)
                                    .sum();
                            return new Settings(
                                    bits,
                                    row.getBoolean(2),
                                    row.getBoolean(3),
                                    row.getString(4),
                                    CharacterSets.canonical(row.getString(5)));
                        })
                .get(0);
    }

    @Override
    public void close() {
        connection.close();
    }
}
