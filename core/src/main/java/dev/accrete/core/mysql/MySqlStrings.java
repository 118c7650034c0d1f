package dev.accrete.core.mysql;

import java.util.ArrayList;
import java.util.List;

/** MySQL's string literals. */
public final class MySqlStrings {
    private MySqlStrings() {}

    static String quote(String text) {
        return "'"
                + text.replace("\\", "\\\\")
                        .replace("'", "''")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                        .replace("\0", "\\0")
                + "'";
    }

    /** The text of one literal, in single or double quotes. */
    public static String unquote(String literal, boolean backslashEscapes) {
        StringBuilder text = new StringBuilder();
        read(literal, 0, backslashEscapes, text);
        return text.toString();
    }

    /** The texts of a comma-separated list of literals. Empty if the list has anything else in it. */
    static List<String> unquoteList(String list) {
        List<String> texts = new ArrayList<>();
        int at = 0;
        while (at < list.length()) {
            if (list.charAt(at) == '\'') {
                StringBuilder text = new StringBuilder();
                at = read(list, at, true, text);
                texts.add(text.toString());
            } else if (list.charAt(at) == ',' || list.charAt(at) == ' ') {
                at++;
            } else {
                return List.of();
            }
        }
        return List.copyOf(texts);
    }

    /** Appends the text of the literal at {@code start}, and returns the index after its closing quote. */
    private static int read(String sql, int start, boolean backslashEscapes, StringBuilder text) {
        char quote = sql.charAt(start);
        int at = start + 1;
        while (at < sql.length()) {
            char next = sql.charAt(at++);
            boolean more = at < sql.length();
            if (next == quote && more && sql.charAt(at) == quote) {
                text.append(sql.charAt(at++));
            } else if (next == quote) {
                break;
            } else if (next == '\\' && backslashEscapes && more) {
                text.append(escaped(sql.charAt(at++)));
            } else {
                text.append(next);
            }
        }
        return at;
    }

    private static String escaped(char letter) {
        return switch (letter) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\032";
            case '%', '_' -> "\\" + letter;
            default -> String.valueOf(letter);
        };
    }
}
