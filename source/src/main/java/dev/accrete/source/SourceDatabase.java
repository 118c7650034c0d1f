package dev.accrete.source;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.mysql.MySqlDatabase;
import dev.accrete.source.postgres.PostgresDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** One connection to a source. All that differs between kinds of database, outside their logs, is behind it. */
public interface SourceDatabase extends AutoCloseable {
    static SourceDatabase open(Endpoint endpoint) {
        return switch (endpoint.dialect()) {
            case MYSQL -> new MySqlDatabase(endpoint);
            case POSTGRES -> new PostgresDatabase(endpoint);
        };
    }

    /** Fails with every server setting and grant that capture needs and does not have. */
    void checkReady();

    /** The tables that the account can see, without the server's own. */
    List<TableName> tables();

    /** Empty if there is no such table. Fails if the account may not read all of it. */
    Optional<Shape> describe(TableName table);

    List<String> columnsWithDefaults(TableName table);

    TableReader reader(TableName table, Shape shape);

    /** How far the log has been written, in a form that {@link #awaitApplied} takes. */
    String appliedChanges();

    /** On a replica: waits for all that its primary had at {@link #appliedChanges}, and says whether it came. */
    boolean awaitApplied(String changes, Duration limit);

    /** What capture can do without, but should have. */
    List<String> warnings();

    /** Removes what was set up in the source for any other table. */
    default void keepOnly(Set<TableName> tables, Consumer<String> notices) {}

    @Override
    void close();
}
