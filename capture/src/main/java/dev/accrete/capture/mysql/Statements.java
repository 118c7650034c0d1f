package dev.accrete.capture.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import dev.accrete.capture.ChangeSink;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.SourceLog.Sighting;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ddl.DatabaseDefault;
import dev.accrete.source.mysql.ddl.KnownTables;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import dev.accrete.source.mysql.ddl.StatementInterpreter;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the log's statements with the settings of their sessions, and passes on what they did to tables. */
public final class Statements implements KnownTables {
    private static final int LONGEST_STORED_TEXT = 20_000;
    private static final int TOO_MANY_DATABASES = 254;

    private final ChangeSink stream;
    private final MySqlCatalog catalog;
    private final TextDecoders texts;
    private final Server server;
    private final Function<TableName, Sighting> look;

    /**
     * What the reading of a statement depends on, beyond its session.
     *
     * @param version as MySQL counts them: 80402 is 8.4.2
     * @param systemZone what the time zone SYSTEM stands for
     */
    public record Server(int version, boolean ignoresCase, String systemZone) {
        public static Server of(MySqlConnection connection, int version) {
            return new Server(
                    version,
                    !connection.variable("lower_case_table_names").equals("0"),
                    connection.variable("system_time_zone"));
        }
    }

    /** {@code look} reads a table's shape from the catalog, with its place in the log. */
    public Statements(
            ChangeSink stream,
            Server server,
            MySqlCatalog catalog,
            TextDecoders texts,
            Function<TableName, Sighting> look) {
        this.stream = stream;
        this.server = server;
        this.catalog = catalog;
        this.texts = texts;
        this.look = look;
    }

    public void apply(LoggedStatement statement) {
        DatabaseDefault.after(statement, this)
                .ifPresent(now -> stream.change(
                        DatabaseShadows.name(now.database()),
                        new Change(null, DatabaseShadows.shape(now.characterSet()), List.of()),
                        statement.sql()));
        StatementInterpreter.interpret(statement, this).forEach((table, change) -> {
            // The text of a write has values in it, which may be masked ones.
            String sql = change.has(Effect.Kind.LOG_INCOMPLETE)
                    ? "(a write that was logged as a statement)"
                    : statement.sql();
            stream.change(
                    table,
                    change,
                    sql.length() > LONGEST_STORED_TEXT ? sql.substring(0, LONGEST_STORED_TEXT) + "..." : sql);
        });
    }

    /** A Query event: a fixed header, the session's status variables, its database, and the text. */
    LoggedStatement read(Event event) {
        ByteBuffer body = ByteBuffer.wrap(UndecodedEvents.bytes(event)).order(ByteOrder.LITTLE_ENDIAN);
        int databaseLength = Byte.toUnsignedInt(body.get(8));
        int statusLength = Short.toUnsignedInt(body.getShort(11));
        int header = event.getHeader().getEventType() == EventType.EXECUTE_LOAD_QUERY ? 26 : 13;
        ByteBuffer status = body.slice(header, statusLength).order(ByteOrder.LITTLE_ENDIAN);
        long sqlMode = 0;
        int collation = 255;
        String connectionCharacterSet = null;
        String serverCharacterSet = null;
        String timeZone = null;
        boolean explicitTimestampDefaults = true;
        List<String> databases = null;
        while (status.hasRemaining()) {
            int code = status.get();
            switch (code) {
                case 1 -> sqlMode = status.getLong();
                case 4 -> {
                    collation = Short.toUnsignedInt(status.getShort());
                    connectionCharacterSet = texts.characterSetOf(Short.toUnsignedInt(status.getShort()));
                    serverCharacterSet = texts.characterSetOf(Short.toUnsignedInt(status.getShort()));
                }
                case 5 -> {
                    byte[] name = new byte[Byte.toUnsignedInt(status.get())];
                    status.get(name);
                    timeZone = new String(name, UTF_8);
                }
                case 12 -> databases = databases(status);
                case 16 -> explicitTimestampDefaults = status.get() != 0;
                case 6 -> skip(status, Byte.toUnsignedInt(status.get()));
                case 11 -> {
                    skip(status, Byte.toUnsignedInt(status.get()));
                    skip(status, Byte.toUnsignedInt(status.get()));
                }
                case 0, 3, 10 -> skip(status, 4);
                case 7, 8 -> skip(status, 2);
                case 9 -> skip(status, 8);
                case 13 -> skip(status, 3);
                // Status variables come in the order in which MySQL added them, and the later ones do not matter here.
                default -> skip(status, status.remaining());
            }
        }
        int database = header + statusLength;
        byte[] sql = Arrays.copyOfRange(body.array(), database + databaseLength + 1, body.limit());
        return new LoggedStatement(
                texts.ofCollation(collation).apply(sql),
                new String(body.array(), database, databaseLength, UTF_8),
                sqlMode,
                explicitTimestampDefaults,
                databases,
                "SYSTEM".equals(timeZone) ? server.systemZone : timeZone,
                connectionCharacterSet,
                serverCharacterSet);
    }

    private static @Nullable List<String> databases(ByteBuffer status) {
        int count = Byte.toUnsignedInt(status.get());
        if (count == TOO_MANY_DATABASES) {
            return null;
        }
        List<String> names = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            ByteArrayOutputStream name = new ByteArrayOutputStream();
            for (byte next = status.get(); next != 0; next = status.get()) {
                name.write(next);
            }
            names.add(name.toString(UTF_8));
        }
        return names;
    }

    private static void skip(ByteBuffer buffer, int bytes) {
        buffer.position(buffer.position() + bytes);
    }

    @Override
    public Set<TableName> followed() {
        return stream.known().stream()
                .filter(table -> !DatabaseShadows.isOne(table))
                .collect(Collectors.toSet());
    }

    @Override
    public @Nullable Shape shapeOf(TableName table) {
        return stream.shapeOf(table);
    }

    @Override
    public boolean ignoresCase() {
        return server.ignoresCase;
    }

    @Override
    public String characterSetOf(String database) {
        Shape followed = stream.shapeOf(DatabaseShadows.name(database));
        return followed != null ? followed.characterSet() : catalog.characterSetOf(database);
    }

    /**
     * The catalog is later than the statement, so the shape is provisional until the log reaches the place of this look.
     * If another statement comes first, the rows between the two may have been decoded by the wrong columns.
     */
    @Override
    public @Nullable Shape lookUp(TableName table) {
        Shape followed = stream.shapeOf(table);
        if (!stream.publishes(table)
                || (followed != null && followed.provisional() && stream.mayHaveRowsInProvisionalShape(table))) {
            return null;
        }
        try {
            Sighting sighting = look.apply(table);
            stream.expect(sighting);
            return sighting.shape() == null ? null : sighting.shape().asProvisional();
        } catch (RuntimeException e) {
            SourceLog.unreadable(table, e);
            return null;
        }
    }

    @Override
    public MySqlCatalog catalog() {
        return catalog;
    }

    @Override
    public int serverVersion() {
        return server.version;
    }
}
