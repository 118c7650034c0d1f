package dev.accrete.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import dev.accrete.core.text.YamlWriter;
import dev.accrete.core.transform.SourceRow;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Bad bytes give a clear error or a counted null. `-Djqwik.tries.default=N` runs these at length. */
class DamagedInputTest {
    private static final List<String> PIECES = List.of(
            "{",
            "}",
            "[",
            "]",
            "\"",
            "'",
            ":",
            ": ",
            ",",
            "- ",
            "\n",
            "\n  ",
            "\t",
            "#",
            "&a ",
            "*a",
            "!!binary ",
            "!x ",
            "? ",
            "|",
            "~",
            "null",
            "---\n",
            "%",
            "\\",
            "\0",
            "\uFEFF",
            "\uD800",
            "-",
            ".",
            "0",
            "9".repeat(20),
            "e999999999",
            "${",
            " BC",
            "(",
            ")");

    private static final String SETTINGS = """
            version: 1
            merge-interval: 5m
            rollout: review
            mask-key: ${KEY}
            read: {parallelism: 2, chunk-rows: 1000}
            sensitive: {names: ['*ssn']}
            engines: {java-options: ['-Xss2m']}
            sources:
              main:
                url: mysql://me@db:3306
                password: ${PASSWORD}
            """;
    private static final String SINK = """
            key: [id]
            buckets: 4
            erase-within: 30d
            columns:
              a: {mask: hash, rename: b}
              c: {convert: epoch-seconds}
            """;
    private static final String CONTRACT = YamlWriter.write(
            "A contract",
            Contract.first(Dialect.MYSQL, Samples.ORDERS.name(), Samples.shape("id int!", "a decimal(9,2)")));

    private static String damaged(String text, Random random) {
        StringBuilder result = new StringBuilder(text);
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(result.length() + 1);
            result.replace(
                    at,
                    at + random.nextInt(2) * random.nextInt(8),
                    random.nextInt(4) == 0 ? "" : PIECES.get(random.nextInt(PIECES.size())));
        }
        return result.toString();
    }

    @Property(seed = "3")
    void aDamagedFileIsReadOrRefusedByName(@ForAll long seed) {
        Map.of(SETTINGS, Settings.class, SINK, Sink.class, CONTRACT, Contract.class)
                .forEach((clean, type) -> {
                    String text = damaged(clean, new Random(seed));
                    try {
                        assertThat(YamlReader.read("the.yaml", text, type))
                                .as(text)
                                .isNotNull();
                    } catch (AccreteException refusal) {
                        assertThat(refusal.kind().exitCode()).as(text).isEqualTo(2);
                        assertThat(refusal.getMessage())
                                .as(text)
                                .startsWith("the.yaml")
                                .doesNotContain("dev.accrete", "java.lang", "java.util", "com.fasterxml", "Exception");
                    }
                });
    }

    @Test
    void theUndamagedFilesAreValid() {
        Map.of(SETTINGS, Settings.class, SINK, Sink.class, CONTRACT, Contract.class)
                .forEach((clean, type) ->
                        assertThat(YamlReader.read("the.yaml", clean, type)).isInstanceOf(type));
    }

    @Property(seed = "3")
    void whatIsReadAsAnEventCanBeStoredAgain(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] clean = new RowEvent(
                        RowEvent.Operation.UPDATE,
                        new Position(1, 2, 3, 4),
                        Position.START,
                        5,
                        "hash",
                        Map.of("id", 7L),
                        Map.of("real", 0.5),
                        List.of("body"))
                .asJson();
        for (byte[] whole : List.of(clean, RowEvent.decode(clean).encode())) {
            assertThatThrownBy(() -> RowEvent.decode(Arrays.copyOf(whole, random.nextInt(whole.length))))
                    .isInstanceOf(RuntimeException.class);
        }
        RowEvent read;
        try {
            read = RowEvent.decode(damaged(new String(clean, UTF_8), random).getBytes(UTF_8));
        } catch (RuntimeException refused) {
            return;
        }
        assertThat(RowEvent.decode(read.encode())).isEqualTo(read);
    }

    @Property(seed = "3")
    void aDamagedValueOfAnotherSchemaIsConvertedOrCounted(@ForAll long seed) {
        List<Function<SourceRow, Object>> conversions = List.of(
                row -> row.asBoolean("a"),
                row -> row.asInt("a"),
                row -> row.asLong("a"),
                row -> row.asFloat("a"),
                row -> row.asDouble("a"),
                row -> row.asDecimal("a", 9, 2),
                row -> row.asBinary("a"),
                row -> row.asDate("a"),
                row -> row.asTimestamp("a"),
                row -> row.asTimestamptz("a"),
                row -> row.fromEpochSeconds("a"),
                row -> row.asList("a", "text", item -> item.asString("a")));
        for (String clean : List.of("12.50", "2024-02-29 23:59:59.123456", "AAEC", "{a,\"b c\",NULL}")) {
            String text = damaged(clean, new Random(seed));
            for (Function<SourceRow, Object> conversion : conversions) {
                SourceRow row = SourceRow.lenient(Map.of("a", text));
                assertThat(conversion.apply(row) == null ? 1 : 0).as(text).isEqualTo(row.lost());
            }
        }
    }
}
