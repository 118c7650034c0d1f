package dev.accrete.gate.postgres;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.gate.Observer;
import dev.accrete.gate.SqlScript;
import dev.accrete.source.postgres.LogMessage;
import dev.accrete.source.postgres.PostgresCatalog;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.Replication;
import dev.accrete.source.postgres.SchemaChanges;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Watches the scratch server as capture watches a source: through the DDL trigger, in a replication slot. */
final class PostgresObserver implements Observer {
    private static final String STATEMENT_END = "accrete-statement";

    private final PostgresConnection server;
    private final PostgresCatalog catalog;
    private final String name;
    private final Map<TableName, Shape> shapes = new TreeMap<>();
    private final SchemaChanges changes = new SchemaChanges(() -> shapes);
    private final List<SqlScript.Statement> noted = new ArrayList<>();

    PostgresObserver(PostgresConnection server) {
        this.server = server;
        catalog = new PostgresCatalog(server);
        name = server.endpoint().slot();
        // The publication leaves out updates and deletes, which it would otherwise make fail on a table with no key.
        server.execute("CREATE PUBLICATION " + name + " FOR ALL TABLES WITH (publish = 'truncate');\n"
                + Replication.triggerSql(name));
        server.strings("SELECT pg_create_logical_replication_slot(?, 'pgoutput', true)", name);
        shapes.putAll(catalog.describe(catalog.tables()));
    }

    /**
     * Writes a message into the WAL after a statement. A transaction is decoded whole, and these show which statement
     * made each change.
     */
    void noteEnd(SqlScript.Statement statement, PostgresConnection session) {
        session.execute("SELECT pg_catalog.pg_logical_emit_message(true, '" + STATEMENT_END + "', '" + noted.size()
                + "'::text)");
        noted.add(statement);
    }

    @Override
    public Map<TableName, Shape> shapes() {
        return shapes;
    }

    @Override
    public List<TableChange> changes() {
        List<TableChange> seen = new ArrayList<>();
        Map<TableName, Map<SqlScript.Statement, Change>> steps = new HashMap<>();
        Set<TableName> described = new HashSet<>();
        for (LogMessage message : read()) {
            if (message instanceof LogMessage.Truncate truncate) {
                changes.truncate(truncate.tables());
            } else if (message instanceof LogMessage.Note note && note.prefix().equals(name)) {
                changes.report(note.content()).orElse(List.of()).forEach(table -> described.add(table.name()));
            } else if (message instanceof LogMessage.Note note && note.prefix().equals(STATEMENT_END)) {
                changes.histories()
                        .forEach((table, history) -> history.result()
                                .ifPresent(soFar -> steps.computeIfAbsent(table, first -> new LinkedHashMap<>())
                                        .put(noted.get(Integer.parseInt(note.content())), soFar)));
            } else if (message instanceof LogMessage.Commit) {
                conclude(steps, seen);
                steps.clear();
            }
        }
        described.removeAll(shapes.keySet());
        if (!described.isEmpty()) {
            shapes.putAll(catalog.describe(described));
        }
        return seen;
    }

    private List<LogMessage> read() {
        return server
                .query(
                        "SELECT data FROM pg_logical_slot_get_binary_changes(?, NULL, NULL, 'proto_version', '1', 'publication_names', ?, 'messages', 'true')",
                        row -> LogMessage.read(ByteBuffer.wrap(row.getBytes(1))),
                        name,
                        name)
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private void conclude(Map<TableName, Map<SqlScript.Statement, Change>> steps, List<TableChange> seen) {
        changes.histories()
                .forEach((table, history) -> history.result().ifPresent(change -> {
                    seen.add(new TableChange(table, change, steps.getOrDefault(table, Map.of())));
                    shapes.compute(table, (same, old) -> change.after());
                }));
        changes.histories().clear();
    }

    @Override
    public List<TableChange> scan() {
        List<TableChange> seen = changes();
        Map<TableName, Shape> found = catalog.describe(catalog.tables());
        shapes.keySet().forEach(table -> changes.of(table).compared(found.get(table), true, true));
        conclude(Map.of(), seen);
        shapes.putAll(found);
        return seen;
    }
}
