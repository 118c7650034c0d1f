package dev.accrete.gate.postgres;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Names;
import dev.accrete.gate.Observer;
import dev.accrete.gate.Session;
import dev.accrete.gate.SqlFile;
import dev.accrete.gate.SqlScript;
import dev.accrete.gate.ToolVariables;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.postgres.PostgresConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs files as psql would, each with the settings of a new connection. */
final class PostgresSession implements Session {
    private static final Pattern MISSING_ROLE = Pattern.compile("role \"(.*)\" does not exist");
    private static final Set<String> MISSING_OBJECT = Set.of("42P01", "42704", "3F000", "42883", "42830");

    /** What pg_dump writes about a database as a whole, and about a file's encoding, which is UTF-8 here. */
    private static final Pattern SKIPPED = Pattern.compile(
            "(?is)((CREATE|ALTER|DROP)\\s+DATABASE|(COMMENT|GRANT|REVOKE)\\s.*\\bON\\s+DATABASE|SET\\s+client_encoding)\\b.*");

    private static final Pattern COPY = Pattern.compile("(?is)COPY\\b.*\\bFROM\\s+STDIN\\b.*");

    /**
     * Statements that get no note in the WAL: they change no table, and writing one would fix the transaction's
     * snapshot too early.
     */
    private static final Pattern PRELIMINARY = Pattern.compile("(?is)(BEGIN|START|SET)\\b.*");

    private final PostgresConnection connection;
    private final PostgresConnection admin;
    private final String schema;
    private final List<Runnable> uncommitted = new ArrayList<>();
    private @Nullable PostgresObserver observer;

    PostgresSession(Endpoint endpoint, String schema) {
        this.schema = schema;
        // Decoding the log of a large migration is one query, which may need longer than the usual limit.
        admin = new PostgresConnection(endpoint, Map.of("socketTimeout", "3600"));
        connection = new PostgresConnection(endpoint, Map.of("preferQueryMode", "simple"));
        admin.execute("CREATE SCHEMA IF NOT EXISTS " + Names.doubleQuotes(schema));
        reset();
    }

    @Override
    public List<SqlScript.Comment> run(SqlFile file, Consumer<SqlScript.Statement> ran) {
        return run(file, ran, (statement, refusal) -> {
            throw Session.refused(file, statement, refusal);
        });
    }

    private List<SqlScript.Comment> run(
            SqlFile file,
            Consumer<SqlScript.Statement> ran,
            BiConsumer<SqlScript.Statement, SqlConnection.Refused> failed) {
        PostgresScript script = new PostgresScript(file.text());
        for (Optional<SqlScript.Statement> next = next(script); next.isPresent(); next = next(script)) {
            SqlScript.Statement statement = next.get();
            try {
                execute(statement, COPY.matcher(statement.sql()).matches() ? script.takeRows() : null);
                ran.accept(statement);
            } catch (SqlConnection.Refused e) {
                failed.accept(statement, e);
            }
        }
        if (isInTransaction()) {
            execute(new SqlScript.Statement("COMMIT", 1, List.of()), null);
        }
        reset();
        return script.takeComments();
    }

    /** A statement that names what does not exist yet is run again after the others. */
    @Override
    public void runInAnyOrder(List<SqlFile> files, BiConsumer<SqlFile, SqlScript.Statement> ran) {
        for (List<SqlFile> left = files; !left.isEmpty(); ) {
            List<SqlFile> later = new ArrayList<>();
            List<AccreteException> failures = new ArrayList<>();
            AtomicBoolean progressed = new AtomicBoolean();
            left.forEach(file -> run(
                    file,
                    statement -> {
                        progressed.set(true);
                        ran.accept(file, statement);
                    },
                    (statement, refusal) -> {
                        if (!MISSING_OBJECT.contains(refusal.state()) || isInTransaction()) {
                            throw Session.refused(file, statement, refusal);
                        }
                        failures.add(Session.refused(file, statement, refusal));
                        later.add(new SqlFile(file.name(), statement.inPlace()));
                    }));
            if (!progressed.get() && !failures.isEmpty()) {
                throw failures.get(0);
            }
            left = later;
        }
    }

    private Optional<SqlScript.Statement> next(SqlScript script) {
        return script.next("off".equals(connection.driver().getParameterStatus("standard_conforming_strings")));
    }

    private void execute(SqlScript.Statement statement, @Nullable String rows) {
        if (SKIPPED.matcher(statement.sql()).matches()) {
            return;
        }
        Runnable work = () -> {
            if (rows == null) {
                connection.execute(statement.sql());
            } else {
                connection.copy(statement.sql(), rows);
            }
            if (observer != null
                    && isInTransaction()
                    && !PRELIMINARY.matcher(statement.sql()).matches()) {
                observer.noteEnd(statement, connection);
            }
        };
        try {
            work.run();
            uncommitted.add(work);
        } catch (SqlConnection.Refused e) {
            Matcher role = MISSING_ROLE.matcher(e.serverMessage());
            boolean harmless = (e.state().equals("42P06") && e.serverMessage().contains('"' + schema + '"'))
                    || (e.serverMessage().contains("unrecognized configuration parameter")
                            && statement.sql().startsWith("SET "));
            if (role.find()) {
                // The owners and grantees in a dump belong to its cluster, not to its database.
                admin.execute("CREATE ROLE " + Names.doubleQuotes(role.group(1)));
                runTransactionAgain();
                execute(statement, rows);
            } else if (harmless) {
                runTransactionAgain();
            } else {
                throw e;
            }
        }
        if (!isInTransaction()) {
            uncommitted.clear();
        }
    }

    private void runTransactionAgain() {
        if (isInTransaction()) {
            connection.execute("ROLLBACK");
            uncommitted.forEach(Runnable::run);
        }
    }

    private void reset() {
        connection.execute(
                "RESET SESSION AUTHORIZATION; RESET ALL; SET search_path = " + Names.doubleQuotes(schema) + ", public");
    }

    @Override
    public boolean isInTransaction() {
        return connection.isInTransaction();
    }

    @Override
    public Endpoint endpoint() {
        return admin.endpoint();
    }

    @Override
    public Observer observe() {
        observer = new PostgresObserver(admin);
        return observer;
    }

    @Override
    public Map<String, String> openToTools() {
        Endpoint server = endpoint();
        admin.execute("ALTER DATABASE " + Names.doubleQuotes(server.database()) + " SET search_path = "
                + Names.doubleQuotes(schema) + ", public");
        Map<String, String> variables = ToolVariables.of(server, "postgresql", "postgresql");
        variables.putAll(Map.of(
                "PGHOST", server.host(),
                "PGPORT", String.valueOf(server.port()),
                "PGUSER", server.user(),
                "PGPASSWORD", server.password(),
                "PGDATABASE", server.database()));
        return variables;
    }

    /** A session is counted when it first falls idle or ends, and PostgreSQL 14 takes half a second more to show that. */
    @Override
    public Activity activity() {
        admin.execute(
                "SELECT pg_sleep(CASE WHEN current_setting('server_version_num')::int < 150000 THEN 1 ELSE 0.1 END)");
        return admin.query(
                        "SELECT sessions, pg_snapshot_xmax(pg_current_snapshot()) FROM pg_stat_database WHERE datname = current_database()",
                        row -> new Activity(row.getLong(1), row.getString(2)))
                .get(0);
    }

    @Override
    public void close() {
        try (admin;
                connection) {
            admin.execute(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE active_pid = pg_backend_pid()");
        }
    }
}
