package dev.accrete.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Table shapes as the server's catalog has them now. It takes no lock on any table. */
public final class PostgresCatalog {
    private final PostgresConnection server;

    public PostgresCatalog(PostgresConnection server) {
        this.server = server;
    }

    /** The query that describes tables. The caller appends a condition on {@code c}, their row in pg_class. */
    static String describing(String publication) {
        return resource("describe.sql").replace("{name}", publication);
    }

    static String resource(String name) {
        try (InputStream text = requireNonNull(PostgresCatalog.class.getResourceAsStream(name))) {
            return new String(text.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Lists the tables. A partition counts as part of its parent, and is not listed. */
    public List<TableName> tables() {
        return server.query(
                "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p') AND NOT relispartition"
                        + " AND nspname !~ '^(pg_|information_schema$)' AND has_any_column_privilege(c.oid, 'SELECT')",
                row -> new TableName(row.getString(1), row.getString(2)));
    }

    /** The shapes of those tables that exist, all read at one moment. */
    public Map<TableName, Shape> describe(Collection<TableName> tables) {
        return server
                .query(
                        describing(server.endpoint().slot())
                                + " AND (n.nspname, c.relname) IN (SELECT * FROM unnest(?::name[], ?::name[]))",
                        row -> Json.read(row.getString(1), Description.class),
                        tables.stream().map(TableName::database).toArray(String[]::new),
                        tables.stream().map(TableName::table).toArray(String[]::new))
                .stream()
                .collect(Collectors.toMap(Description::name, Description::shape));
    }

    public void requireReadable(TableName table, Relation relation) {
        List<String> grants = missingGrants(table, relation);
        if (!grants.isEmpty()) {
            throw AccreteException.usage(
                    server.endpoint() + " may not read all of " + table,
                    "have an administrator run:\n" + String.join("\n", grants));
        }
    }

    /** The statements that would let the account read every row and column of the table. */
    List<String> missingGrants(TableName table, Relation relation) {
        String user = Names.doubleQuotes(server.endpoint().user());
        List<String> grants = List.of(
                "GRANT USAGE ON SCHEMA " + Names.doubleQuotes(table.database()) + " TO " + user + ";",
                "GRANT SELECT ON " + PostgresConnection.quoted(table) + " TO " + user + ";",
                "ALTER ROLE " + user + " BYPASSRLS;");
        List<Boolean> given = server.query(
                "SELECT unnest(ARRAY[has_schema_privilege(relnamespace, 'USAGE'), has_table_privilege(oid, 'SELECT'), NOT row_security_active(oid)]) FROM pg_class WHERE oid = ?::oid",
                row -> row.getBoolean(1),
                relation.oid());
        return IntStream.range(0, given.size())
                .filter(i -> !given.get(i))
                .mapToObj(grants::get)
                .toList();
    }

    /** The tables that this one is a partition of. */
    public List<Long> ancestors(long oid) {
        return server.query(
                "WITH RECURSIVE up (oid) AS (SELECT oid FROM pg_class WHERE oid = ?::oid AND relispartition"
                        + " UNION SELECT inhparent FROM pg_inherits JOIN up ON inhrelid = up.oid) SELECT oid::int8 FROM up",
                row -> row.getLong(1),
                oid);
    }

    /** A type that the log names by its oid, as far as it matters for reading its values. */
    public String baseType(long oid) {
        return server
                .strings(
                        "WITH RECURSIVE base AS (SELECT oid, typbasetype FROM pg_type WHERE oid = ?::oid UNION ALL SELECT t.oid, t.typbasetype"
                                + " FROM pg_type t JOIN base ON t.oid = base.typbasetype) SELECT format_type(oid, NULL) FROM base WHERE typbasetype = 0",
                        oid)
                .stream()
                .findFirst()
                .orElse("text");
    }
}
