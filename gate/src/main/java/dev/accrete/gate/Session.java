package dev.accrete.gate;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SqlConnection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Runs files of SQL on the scratch server, statement by statement. */
public interface Session extends AutoCloseable {
    /** Tells of each statement once it has run, and leaves no lock or transaction open. Returns the comments after the last. */
    List<Script.Comment> run(SqlFile file, Consumer<Script.Statement> ran);

    /** For files that are in no order of dependence. */
    void runInAnyOrder(List<SqlFile> files, BiConsumer<SqlFile, Script.Statement> ran);

    /** Whether DDL has yet to be committed, and so to be seen. */
    boolean isInTransaction();

    Endpoint endpoint();

    /** Watches from now on. */
    Observer observe();

    @Override
    void close();

    static AccreteException refused(SqlFile file, Script.Statement statement, SqlConnection.Refused refusal) {
        return AccreteException.usage(
                file.name() + ":" + statement.line() + ": the server refused this statement: " + refusal.words(),
                "correct the SQL, or use --scratch with a server of your own version");
    }
}
