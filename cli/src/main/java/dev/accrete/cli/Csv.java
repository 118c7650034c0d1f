package dev.accrete.cli;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fields of a CSV file: exact, or changed so that no spreadsheet runs them. */
final class Csv {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");

    /**
     * Where a formula starts. A spreadsheet that is set to split at semicolons or tabs sees a new cell after each of
     * those, and after a line break, whatever the quotes say.
     */
    private static final Pattern FORMULA = Pattern.compile("(?:^|(?<=[;\\t\\r\\n]))(?=[ \"]*+[-+=@－＋＝＠])");

    private Csv() {}

    /** Null is an empty field, and an empty string is "". */
    static String field(@Nullable String text) {
        return text == null ? "" : text.matches("[^\",\r\n]+") ? text : '"' + text.replace("\"", "\"\"") + '"';
    }

    /** The text with an apostrophe before each formula in it. */
    static String withoutFormulas(String text) {
        return NUMBER.matcher(text).matches() ? text : FORMULA.matcher(text).replaceAll("'");
    }
}
