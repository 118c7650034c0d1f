package dev.accrete.capture.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.schema.Column;
import dev.accrete.source.mysql.MySqlValues;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The values that Debezium's connector for MySQL sends alike, though a query tells them apart. */
final class Lookalikes {
    private static final Pattern INTEGER = Pattern.compile("-?\\d{1,3}");
    private static final Pattern TOKEN = Pattern.compile("(?s)\"(?:[^\"\\\\]++|\\\\.)*+\"|-?\\d[\\d.e-]*+|\\S");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e-?\\d+)?");
    private static final Pattern TIME = Pattern.compile("\"([-\\d ]+:\\d\\d:\\d\\d\\.\\d{6})\"");
    private static final Pattern BYTES = Pattern.compile("\"base64:type\\d+:(.*)\"");

    private Lookalikes() {}

    /** Whether this value of a message could stand for several. */
    static boolean isAmbiguous(Column column, JsonNode sent) {
        return column.type().equals("json") ? sent.isTextual() : column.type().equals("tinyint") && sent.booleanValue();
    }

    /** The stored value, if it is one that the ambiguous {@code sent} could stand for. */
    static Optional<Object> match(Object sent, String stored) {
        if (sent instanceof String document) {
            return Optional.<Object>of(stored).filter(any -> isSentAs(stored, document));
        }
        return Optional.of(stored)
                .filter(INTEGER.asMatchPredicate())
                .map(Long::valueOf)
                .filter(number -> number != 0)
                .map(Object.class::cast);
    }

    private static boolean isSentAs(String stored, String sent) {
        // A NOT NULL column that was never given a value reads as null, and is sent as an empty object.
        if (stored.equals(sent) || (stored.equals("null") && sent.equals("{}"))) {
            return true;
        }
        List<String> ours = tokens(stored);
        List<String> theirs = tokens(sent);
        return ours.size() == theirs.size()
                && IntStream.range(0, ours.size()).allMatch(i -> isTokenSentAs(ours.get(i), theirs.get(i)));
    }

    private static List<String> tokens(String document) {
        return TOKEN.matcher(document).results().map(MatchResult::group).toList();
    }

    private static boolean isTokenSentAs(String stored, String sent) {
        if (stored.equals(sent)) {
            return true;
        }
        Matcher time = TIME.matcher(stored);
        if (time.matches()) {
            return sent.equals('"' + MySqlValues.time(time.group(1)) + '"');
        }
        Matcher bytes = BYTES.matcher(stored);
        if (bytes.matches()) {
            return sent.equals('"' + bytes.group(1).replace("\\n", "") + '"');
        }
        // Integers are sent exactly, and two large ones can be the same double.
        return NUMBER.matcher(stored).matches()
                && (stored.contains(".") || stored.contains("e"))
                && NUMBER.matcher(sent).matches()
                && Double.parseDouble(stored) == Double.parseDouble(sent);
    }
}
