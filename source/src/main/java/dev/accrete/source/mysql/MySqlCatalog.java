package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.mysql.CharacterSets;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import dev.accrete.source.SqlConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Table shapes as the server's catalog has them now. */
public final class MySqlCatalog {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlCatalog.class);
    private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);
    /** Not a view, and not one of MariaDB's sequences. */
    private static final String IS_TABLE = "table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')";

    private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";

    private final MySqlConnection server;
    private @Nullable Boolean logsCascades;

    private record Options(String collation, String engine, String comment) {}

    public MySqlCatalog(MySqlConnection server) {
        this.server = server;
    }

    public List<TableName> tables() {
        return server.query(
                "SELECT table_schema, table_name FROM information_schema.tables WHERE " + IS_TABLE
                        + " AND table_schema NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema')",
                row -> new TableName(row.getString(1), row.getString(2)));
    }

    /** The tables of this name, in any database. */
    List<TableName> named(String table) {
        return server.query(
                "SELECT table_schema, table_name FROM information_schema.tables WHERE " + IS_TABLE
                        + " AND table_name = ?",
                row -> new TableName(row.getString(1), row.getString(2)),
                table);
    }

    List<String> columnsWithDefaults(TableName table) {
        return server.strings(
                "SELECT column_name FROM information_schema.columns" + OF_TABLE + " AND column_default IS NOT NULL"
                        // MariaDB shows each default as SQL.
                        + (isMariaDb() ? " AND column_default <> 'NULL'" : ""),
                table.database(),
                table.table());
    }

    public Optional<Shape> describe(TableName table) {
        try {
            // The catalog silently omits columns that the account may not read, so this query tests the grant.
            server.execute("SELECT * FROM " + table.quoted() + " LIMIT 0");
        } catch (SqlConnection.Refused e) {
            if (e.lacksGrant()) {
                throw AccreteException.usage(
                        server.endpoint() + " may not read all of " + table,
                        "have an administrator run: GRANT SELECT ON " + table.quoted() + " TO "
                                + Names.backticks(server.endpoint().user()) + ";");
            }
            if (NO_SUCH_TABLE.contains(e.code())) {
                return Optional.empty();
            }
            throw e;
        }
        return server
                .query(
                        "SELECT table_collation, engine, table_comment FROM information_schema.tables" + OF_TABLE
                                + " AND " + IS_TABLE,
                        row -> new Options(row.getString(1), row.getString(2), row.getString(3)),
                        table.database(),
                        table.table())
                .stream()
                .findFirst()
                .map(found -> Expression.skippingSessionDependent(new Shape(
                                columns(table),
                                uniqueKeys(table),
                                cascades(table),
                                CharacterSets.ofCollation(found.collation))
                        .withComment(found.comment)
                        .withEngine(
                                found.engine.equalsIgnoreCase("MyISAM") && isInsideMerge(table)
                                        ? StorageEngines.INSIDE_MERGE
                                        : StorageEngines.unlogged(found.engine))));
    }

    private boolean isInsideMerge(TableName table) {
        return server
                .query(
                        "SELECT table_schema, table_name FROM information_schema.tables WHERE engine = 'MRG_MYISAM'",
                        row -> new TableName(row.getString(1), row.getString(2)))
                .stream()
                .anyMatch(merge -> Pattern.compile("UNION=\\((.*,)?"
                                + Pattern.quote(
                                        merge.database().equals(table.database())
                                                ? Names.backticks(table.table())
                                                : table.quoted())
                                + "[,)]")
                        .matcher(definition(merge))
                        .find());
    }

    private String definition(TableName table) {
        return server.query("SHOW CREATE TABLE " + table.quoted(), row -> row.getString(2))
                .get(0);
    }

    public boolean isMariaDb() {
        return server.isMariaDb();
    }

    /** Whether a word, which has only letters, digits and underscores, cannot be a name without quotes. */
    public boolean isReserved(String word) {
        if (!isMariaDb()) {
            return !server.strings(
                            "SELECT 1 FROM information_schema.keywords WHERE reserved AND UPPER(word) = UPPER(?)", word)
                    .isEmpty();
        }
        // MariaDB's list of keywords does not say which are reserved.
        try {
            server.execute("SELECT 1 AS " + word);
            return false;
        } catch (SqlConnection.Refused e) {
            return true;
        }
    }

    /** The text that these bytes, in hexadecimal, are in a character set. */
    public String decoded(String hex, String characterSet) {
        return server.string(
                "SELECT CONVERT(CONVERT(UNHEX(?) USING " + Names.backticks(characterSet) + ") USING utf8mb4)", hex);
    }

    /** Whether these bytes, in hexadecimal, are valid in a character set. The server pads them to a wide character. */
    public boolean isText(String hex, String characterSet) {
        return server.string("SELECT HEX(CONVERT(UNHEX(?) USING " + Names.backticks(characterSet) + "))", hex)
                .matches("(?i)(00)*" + hex);
    }

    /** The text with a question mark for each character that the set lacks. */
    public String narrowed(String text, String characterSet) {
        return server.string(
                "SELECT CONVERT(CONVERT(? USING " + Names.backticks(characterSet) + ") USING utf8mb4)", text);
    }

    public String characterSetOf(String database) {
        return server
                .strings(
                        "SELECT default_character_set_name FROM information_schema.schemata WHERE schema_name = ?",
                        database)
                .stream()
                .findFirst()
                .map(CharacterSets::canonical)
                .orElse(CharacterSets.USUAL);
    }

    /** From 9.6 on, foreign keys can act in the SQL layer, which logs what they do. TiDB's always have. */
    public boolean logsCascades() {
        if (logsCascades == null) {
            logsCascades = server.endpoint().dialect() == Dialect.TIDB
                    || server.variable("innodb_native_foreign_keys").equals("OFF");
        }
        return logsCascades;
    }

    /** Whether a write to this table can go on to others, through a view or a trigger, as far as can be seen. */
    public boolean mayWriteElsewhere(TableName table) {
        boolean seesTriggers = server.strings("SHOW GRANTS").stream()
                .anyMatch(grant -> grant.matches("GRANT .*\\b(ALL PRIVILEGES|TRIGGER)\\b.* ON (\\*|"
                        + Pattern.quote(Names.backticks(table.database())) + ")\\.\\* TO .*"));
        return !seesTriggers
                || server.strings(
                                "SELECT 1 FROM information_schema.tables" + OF_TABLE + " AND " + IS_TABLE,
                                table.database(),
                                table.table())
                        .isEmpty()
                || !server.strings(
                                "SELECT 1 FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?",
                                table.database(),
                                table.table())
                        .isEmpty();
    }

    private List<Column> columns(TableName table) {
        List<Column> columns = server.query(
                "SELECT column_name, column_type, character_set_name, is_nullable, extra, generation_expression, column_comment"
                        + " FROM information_schema.columns" + OF_TABLE + " ORDER BY ordinal_position",
                row -> {
                    // MariaDB's compression of a column changes no value, and its log says which columns have it.
                    String type = row.getString(2).replaceFirst(" /\\*M?!\\d+ COMPRESSED\\*/$", "");
                    String characterSet = row.getString(3);
                    if (characterSet == null && type.matches("(?s)(enum|set)\\(.*")) {
                        characterSet = CharacterSets.BINARY;
                    }
                    String shown = requireNonNullElse(row.getString(6), "");
                    String expression = isMariaDb() ? shown : shown.replaceAll("\\\\(['\\\\])", "$1");
                    String comment = row.getString(7);
                    return new Column(
                            row.getString(1),
                            MySqlTypes.parse(type + (characterSet == null ? "" : " character set " + characterSet))
                                    .sql(),
                            row.getString(4).equals("YES"),
                            row.getString(5).contains("auto_increment"),
                            expression.isEmpty() ? null : expression,
                            comment.isEmpty() ? null : comment,
                            row.getString(5).contains("VIRTUAL GENERATED"),
                            row.getString(5).contains("INVISIBLE"));
                },
                table.database(),
                table.table());
        return columns.stream().map(column -> withTrueLabels(table, column)).toList();
    }

    /**
     * The catalog shows an emoji in a label as '?', so such labels are read from a temporary table with the same
     * column.
     */
    private Column withTrueLabels(TableName table, Column column) {
        if (!(MySqlTypes.parse(column.type()) instanceof MySqlType.Labels type)
                || !CharacterSets.reachesPastBasicPlane(type.characterSet())
                || type.labels().stream().noneMatch(label -> label.contains("?"))) {
            return column;
        }
        String probe = new TableName(table.database(), "_accrete_labels").quoted();
        try {
            server.execute("CREATE TEMPORARY TABLE " + probe + " (n INT PRIMARY KEY DEFAULT 0) SELECT "
                    + Names.backticks(column.name()) + " AS label FROM " + table.quoted() + " LIMIT 0");
        } catch (SqlConnection.Refused e) {
            LOG.debug("The server refused a temporary table for the labels of {}", table, e);
            throw AccreteException.usage(
                    table + "." + column.name()
                            + " has a label that the catalog shows with a '?', and it takes a temporary table to read it",
                    "have an administrator run: GRANT CREATE TEMPORARY TABLES ON " + Names.backticks(table.database())
                            + ".* TO " + Names.backticks(server.endpoint().user()) + ";");
        }
        server.execute("INSERT INTO " + probe + " (n, label) VALUES "
                + IntStream.range(0, type.labels().size())
                        .mapToObj(i -> "(" + i + ", "
                                + (type.several() ? Long.toUnsignedString(1L << i) : Integer.toString(i + 1)) + ")")
                        .collect(joining(", ")));
        List<String> labels = server.strings("SELECT label FROM " + probe + " ORDER BY n");
        server.execute("DROP TEMPORARY TABLE " + probe);
        return column.withType(new MySqlType.Labels(type.several(), labels, type.characterSet()).sql());
    }

    private List<Shape.UniqueKey> uniqueKeys(TableName table) {
        Map<String, List<String>> keys = new TreeMap<>();
        // A part that is an expression has no name, which makes its key useless for telling rows apart.
        server.query(
                        "SELECT index_name, COALESCE(column_name, '') FROM information_schema.statistics" + OF_TABLE
                                + " AND non_unique = 0 ORDER BY seq_in_index",
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        table.database(),
                        table.table())
                .forEach(part -> keys.computeIfAbsent(part.getKey(), name -> new ArrayList<>())
                        .add(part.getValue()));
        return keys.entrySet().stream()
                .map(key -> new Shape.UniqueKey(key.getKey(), key.getValue()))
                .toList();
    }

    private List<String> cascades(TableName table) {
        if (logsCascades()) {
            return List.of();
        }
        return ForeignKey.acting(table, definition(table)).stream()
                .map(ForeignKey::name)
                .toList();
    }

    /** What can cascade to the table without a trace in the log. */
    public Ancestry ancestry(TableName table) {
        return Ancestry.of(table, each -> {
            try {
                return Optional.of(logsCascades() ? List.of() : ForeignKey.acting(each, definition(each)));
            } catch (SqlConnection.Refused e) {
                return Optional.empty();
            }
        });
    }
}
