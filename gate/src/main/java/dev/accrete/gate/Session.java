package dev.accrete.gate;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SqlConnection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Runs files of SQL on the scratch server, statement by statement. */
public interface Session extends AutoCloseable {
    /**
     * Runs a file, calls {@code ran} after each statement, and leaves no lock or transaction open. Returns the comments
     * at the file's end.
     */
    List<SqlScript.Comment> run(SqlFile file, Consumer<SqlScript.Statement> ran);

    /** Runs files that may refer to one another in any order. */
    void runInAnyOrder(List<SqlFile> files, BiConsumer<SqlFile, SqlScript.Statement> ran);

    /** Whether a transaction is open, whose DDL the observer cannot see until it commits. */
    boolean isInTransaction();

    Endpoint endpoint();

    /** Starts to watch for schema changes. */
    Observer observe();

    /** The same for changes that other sessions make, with settings of their own. */
    default Observer observeOthers() {
        return observe();
    }

    /** Makes the session's database or schema ready for a migration tool, and returns the variables that lead there. */
    Map<String, String> openToTools();

    /** Waits until the server has counted all other sessions that have ended. */
    Activity activity();

    /**
     * What all sessions have done so far.
     *
     * @param logins counts the sessions that the server has had
     * @param written changes with every write
     */
    record Activity(long logins, String written) {}

    @Override
    void close();

    static AccreteException refused(SqlFile file, SqlScript.Statement statement, SqlConnection.Refused refusal) {
        return AccreteException.usage(
                file.name() + ":" + statement.line() + ": the server refused this statement: "
                        + refusal.serverMessage(),
                Placeholders.firstIn(statement.sql())
                        .map(name -> "give its placeholder a value: --placeholder " + name + "=VALUE")
                        .orElse("correct the SQL, or use --scratch with a server of your own version"));
    }
}
