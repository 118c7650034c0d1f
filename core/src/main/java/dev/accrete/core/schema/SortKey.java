package dev.accrete.core.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One item of the setting `sort-by`: a column, with `asc` or `desc` after it or not. */
public record SortKey(String column, boolean descending) {
    private static final Pattern DIRECTED = Pattern.compile("(?is)(.*\\S) +(asc|desc)");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static SortKey parse(String text) {
        Matcher directed = DIRECTED.matcher(text);
        return directed.matches()
                ? new SortKey(directed.group(1), directed.group(2).equalsIgnoreCase("desc"))
                : new SortKey(text, false);
    }

    public SortKey renamed(UnaryOperator<String> name) {
        return new SortKey(name.apply(column), descending);
    }

    @JsonValue
    @Override
    public String toString() {
        return column + (descending ? " desc" : DIRECTED.matcher(column).matches() ? " asc" : "");
    }
}
