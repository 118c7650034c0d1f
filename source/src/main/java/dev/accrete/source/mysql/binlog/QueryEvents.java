package dev.accrete.source.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log's statements with the settings of their sessions.
 *
 * @param systemZone what the time zone SYSTEM stands for, if that is known
 */
public record QueryEvents(
        TextDecoders texts, boolean mariaDb, @Nullable String systemZone) {
    private static final int TOO_MANY_DATABASES = 254;
    /** MariaDB has it among a session's flags, and MySQL in a status variable of its own. */
    private static final int EXPLICIT_TIMESTAMP_DEFAULTS = 1 << 24;

    /** The statements from a place to the log's end, as they were sent. */
    public static List<LoggedStatement> since(MySqlConnection server, Binlog.Place from) {
        List<Event> events = new ArrayList<>();
        new BinlogReader(server, from).readWhile(event -> {
            if (event.getHeader().getEventType() == EventType.QUERY || event.getData() instanceof MariaDbGroup) {
                events.add(event);
            }
            return true;
        });
        return new QueryEvents(new TextDecoders(server), server.isMariaDb(), null).effective(events);
    }

    private List<LoggedStatement> effective(List<Event> events) {
        List<LoggedStatement> statements = new ArrayList<>();
        boolean takesEffect = true;
        for (Event event : events) {
            if (event.getData() instanceof MariaDbGroup group) {
                takesEffect = group.kind() != MariaDbGroup.Kind.NO_EFFECT;
            } else if (takesEffect) {
                statements.add(read(event));
            }
        }
        return statements;
    }

    /** A Query event: a fixed header, the session's status variables, its database, and the text. */
    public LoggedStatement read(Event event) {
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
                case 0 -> {
                    int flags = status.getInt();
                    explicitTimestampDefaults = !mariaDb || (flags & EXPLICIT_TIMESTAMP_DEFAULTS) != 0;
                }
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
                case 3, 10 -> skip(status, 4);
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
                "SYSTEM".equals(timeZone) ? systemZone : timeZone,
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
}
