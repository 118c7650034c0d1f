package dev.accrete.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.event.RowEvent;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A message of pgoutput's first protocol version. */
public sealed interface LogMessage {

    /** {@code commit} is where its commit record starts, and {@code time} is in epoch milliseconds. */
    record Begin(long commit, long time) implements LogMessage {}

    record Commit(long end) implements LogMessage {}

    /** A table's columns, which the server sends before its first row and again after any change to the table. */
    record Columns(long table, List<Field> fields) implements LogMessage {}

    /** A column. {@code identity} tells whether the old row of an update or a delete has its value. */
    record Field(String name, boolean identity, long type, int modifier) {
        public String declared() {
            return type + "/" + modifier;
        }
    }

    /** A value with bytes that stand for no character, which SQL_ASCII and a few other encodings let in. */
    record NotText() {}

    /** Each value is text, null, {@link NotText} or {@link RowEvent#UNCHANGED}. An update has no old image unless the identity changed or is full. */
    record Row(
            long table,
            boolean isUpdate,
            @Nullable List<@Nullable Object> before,
            @Nullable List<@Nullable Object> after)
            implements LogMessage {}

    record Truncate(Set<Long> tables) implements LogMessage {}

    /** What pg_logical_emit_message wrote inside a transaction. */
    record Note(String prefix, String content) implements LogMessage {}

    /** Decodes one message. Empty for the kinds of message that Accrete does not use. */
    static Optional<LogMessage> read(ByteBuffer bytes) {
        return read(bytes, UTF_8);
    }

    /** The same where names and values come in another encoding. A note is always UTF-8. */
    static Optional<LogMessage> read(ByteBuffer bytes, Charset encoding) {
        byte kind = bytes.get();
        return Optional.ofNullable(
                switch (kind) {
                    // PostgreSQL counts microseconds from the year 2000.
                    case 'B' -> new Begin(bytes.getLong(), bytes.getLong() / 1_000 + 946_684_800_000L);
                    case 'C' -> new Commit(bytes.getLong(bytes.position() + 1 + Long.BYTES));
                    case 'R' -> columns(bytes, encoding);
                    case 'I', 'U', 'D' -> row(bytes, kind == 'U', encoding);
                    case 'T' -> {
                        int count = bytes.getInt();
                        bytes.get();
                        yield new Truncate(
                                Stream.generate(() -> oid(bytes)).limit(count).collect(Collectors.toSet()));
                    }
                    case 'M' -> {
                        boolean transactional = bytes.get() == 1;
                        bytes.getLong();
                        if (!transactional) {
                            yield null;
                        }
                        yield new Note(name(bytes, encoding), text(bytes, bytes.getInt(), UTF_8));
                    }
                    case 'O', 'Y' -> null;
                    default ->
                        throw new IllegalArgumentException(
                                "pgoutput sent a message of the unknown kind " + (char) kind);
                });
    }

    private static Columns columns(ByteBuffer bytes, Charset encoding) {
        long table = oid(bytes);
        name(bytes, encoding);
        name(bytes, encoding);
        bytes.get();
        List<Field> fields = new ArrayList<>();
        for (int left = bytes.getShort(); left > 0; left--) {
            boolean identity = (bytes.get() & 1) != 0;
            fields.add(new Field(name(bytes, encoding), identity, oid(bytes), bytes.getInt()));
        }
        return new Columns(table, fields);
    }

    private static Row row(ByteBuffer bytes, boolean isUpdate, Charset encoding) {
        long table = oid(bytes);
        if (bytes.get() == 'N') {
            return new Row(table, isUpdate, null, image(bytes, encoding));
        }
        List<@Nullable Object> before = image(bytes, encoding);
        return new Row(
                table, isUpdate, before, bytes.hasRemaining() && bytes.get() == 'N' ? image(bytes, encoding) : null);
    }

    private static List<@Nullable Object> image(ByteBuffer bytes, Charset encoding) {
        int count = bytes.getShort();
        List<@Nullable Object> values = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            byte kind = bytes.get();
            values.add(kind == 'n' ? null : kind == 'u' ? RowEvent.UNCHANGED : value(bytes, bytes.getInt(), encoding));
        }
        return values;
    }

    private static Object value(ByteBuffer bytes, int length, Charset encoding) {
        int start = bytes.position();
        String text = text(bytes, length, encoding);
        // The decoder puts U+FFFD for what it cannot read, but a value can really have that character too.
        return text.indexOf('\uFFFD') < 0 || encoding.encode(text).equals(bytes.slice(start, length))
                ? text
                : new NotText();
    }

    private static long oid(ByteBuffer bytes) {
        return Integer.toUnsignedLong(bytes.getInt());
    }

    private static String name(ByteBuffer bytes, Charset encoding) {
        int length = 0;
        while (bytes.get(bytes.position() + length) != 0) {
            length++;
        }
        String name = text(bytes, length, encoding);
        bytes.get();
        return name;
    }

    private static String text(ByteBuffer bytes, int length, Charset encoding) {
        byte[] text = new byte[length];
        bytes.get(text);
        return new String(text, encoding);
    }
}
