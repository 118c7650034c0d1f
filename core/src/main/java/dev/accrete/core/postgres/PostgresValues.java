package dev.accrete.core.postgres;

import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts the text that PostgreSQL prints, in UTC and the ISO style, to the values that events carry. */
public final class PostgresValues {
    private static final Pattern ELEMENT =
            Pattern.compile("\\G(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\"{},]++))[,}]", Pattern.DOTALL);

    private PostgresValues() {}

    public static Function<String, Object> reader(String type) {
        PostgresType parsed = PostgresType.parse(type);
        return switch (parsed.array() ? "" : parsed.name()) {
            case "smallint", "integer", "bigint", "oid" -> Long::valueOf;
            case "boolean" -> text -> text.equals("t") ? 1L : 0L;
            case "real" -> text -> finiteOrText(Float.parseFloat(text), text);
            case "double precision" -> text -> finiteOrText(Double.parseDouble(text), text);
            case "bytea" ->
                text -> Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text, 2, text.length()));
            case "timestamp with time zone" -> text -> text.replace("+00", "");
            case "time with time zone" -> PostgresValues::inUtc;
            default -> text -> text;
        };
    }

    /** JSON has no number for NaN and the infinities. */
    private static Object finiteOrText(double number, String text) {
        return Double.isFinite(number) ? (Object) number : text;
    }

    private static String inUtc(String text) {
        int zone = Math.max(text.indexOf('+'), text.indexOf('-'));
        LocalTime local = LocalTime.parse(text.substring(0, zone).replaceFirst("^24", "00"));
        return DateTimeFormatter.ISO_LOCAL_TIME.format(
                local.minusSeconds(ZoneOffset.of(text.substring(zone)).getTotalSeconds()));
    }

    /** Whether an array has one dimension, starts at index 1 and has commas between its elements, as all but boxes do. */
    public static boolean isList(String array, String elementType) {
        return !array.startsWith("[") && !array.startsWith("{{") && !elementType.equals("box");
    }

    /** Parses an array that {@link #isList is a list}. */
    public static List<@Nullable Object> elements(String array, String elementType) {
        List<@Nullable Object> values = new ArrayList<>();
        Function<String, Object> reader = reader(elementType);
        Matcher element = ELEMENT.matcher(array).region(1, array.length());
        int end = 2;
        while (element.find()) {
            String text = element.group(1) == null
                    ? element.group(2)
                    : element.group(1).replaceAll("(?s)\\\\(.)", "$1");
            values.add("NULL".equals(element.group(2)) ? null : reader.apply(text));
            end = element.end();
        }
        if (!array.startsWith("{") || end != array.length()) {
            throw new IllegalArgumentException("not a plain list");
        }
        return values;
    }
}
