package dev.accrete.source.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.mysql.CharacterSets;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decodes text in the log as the server would. Java's tables for the older character sets differ from MySQL's, so the
 * server is asked about each such character, once.
 */
public final class TextDecoders {
    private final BiFunction<String, byte[], String> askServer;
    private final Map<Integer, String> collations = new HashMap<>();
    private final Map<String, Function<byte[], String>> decoders = new HashMap<>();

    public TextDecoders(MySqlConnection server) {
        this(
                server.query(
                        // From 10.10, MariaDB has collations that fit several character sets, with an id for each.
                        "SELECT id, character_set_name FROM information_schema."
                                + (server.isMariaDb() && server.version() >= 101_000
                                        ? "collation_character_set_applicability"
                                        : "collations"),
                        row -> Map.entry(row.getInt(1), row.getString(2))),
                (characterSet, character) ->
                        new MySqlCatalog(server).decoded(HexFormat.of().formatHex(character), characterSet));
    }

    /** {@code askServer} decodes one character of the named character set. */
    public TextDecoders(
            List<Map.Entry<Integer, String>> characterSetsByCollation, BiFunction<String, byte[], String> askServer) {
        this.askServer = askServer;
        characterSetsByCollation.forEach(
                collation -> collations.put(collation.getKey(), CharacterSets.canonical(collation.getValue())));
        Map.of(
                        "utf8mb4",
                        UTF_8,
                        "utf8mb3",
                        UTF_8,
                        CharacterSets.BINARY,
                        UTF_8,
                        "ucs2",
                        StandardCharsets.UTF_16BE,
                        "utf16",
                        StandardCharsets.UTF_16BE,
                        "utf16le",
                        StandardCharsets.UTF_16LE)
                .forEach((name, charset) -> decoders.put(name, bytes -> new String(bytes, charset)));
        // Java's UTF-32 would take a leading U+FEFF for a byte order mark.
        decoders.put("utf32", bytes -> {
            int[] points = new int[bytes.length / 4];
            ByteBuffer.wrap(bytes).asIntBuffer().get(points);
            return new String(points, 0, points.length);
        });
    }

    /** Null for a collation that the server does not list. */
    public @Nullable String characterSetOf(int collation) {
        return collations.get(collation);
    }

    Function<byte[], String> ofCollation(int id) {
        return of(collations.getOrDefault(id, CharacterSets.USUAL));
    }

    public Function<byte[], String> of(String characterSet) {
        return decoders.computeIfAbsent(characterSet, name -> {
            Map<Integer, String> cache = new HashMap<>();
            return bytes -> decode(name, bytes, cache);
        });
    }

    private String decode(String characterSet, byte[] bytes, Map<Integer, String> cache) {
        StringBuilder text = new StringBuilder(bytes.length);
        int at = 0;
        while (at < bytes.length) {
            int start = at;
            int end = Math.min(bytes.length, start + width(characterSet, bytes, start));
            int character = 0;
            while (at < end) {
                character = (character << 8) | (bytes[at++] & 0xFF);
            }
            text.append(cache.computeIfAbsent(
                    character, unknown -> askServer.apply(characterSet, Arrays.copyOfRange(bytes, start, end))));
        }
        return text.toString();
    }

    /** The number of bytes in the character that starts at this index. */
    private static int width(String characterSet, byte[] bytes, int at) {
        int lead = bytes[at] & 0xFF;
        if (lead <= 0x80) {
            return 1;
        }
        return switch (characterSet) {
            case "sjis", "cp932" -> lead >= 0xA0 && lead <= 0xDF ? 1 : 2;
            case "ujis", "eucjpms" -> lead == 0x8F ? 3 : 2;
            case "gb18030" -> at + 1 < bytes.length && bytes[at + 1] >= '0' && bytes[at + 1] <= '9' ? 4 : 2;
            default -> CharacterSets.mostBytes(characterSet);
        };
    }
}
