package dev.accrete.gate;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a file into statements as the mysql client does, DELIMITER included. */
final class Script {
    private static final Pattern DELIMITER = Pattern.compile("(?i)delimiter[ \\t]+(\\S+)[^\\n]*");
    private static final Pattern LINE_COMMENT = Pattern.compile("(#|--(?=\\s|\\z|(?i:accrete)))[^\\n]*");

    /** Where goose, sql-migrate and dbmate start the part of a file that undoes it. */
    private static final Pattern DOWN = Pattern.compile("(?im)^--\\s*(\\+goose down|\\+migrate down|migrate:down)\\b");

    private final String text;
    private final List<Comment> comments = new ArrayList<>();
    private String delimiter = ";";
    private int at;
    private int counted;
    private int line = 1;

    record Comment(String text, int line) {}

    /** A statement, with the line comments above it and in it. */
    record Statement(String sql, int line, List<Comment> comments) {}

    Script(String whole) {
        Matcher down = DOWN.matcher(whole);
        text = down.find() ? whole.substring(0, down.start()) : whole;
    }

    /** One at a time, since a statement can change how the next is read. */
    Optional<Statement> next(boolean backslashEscapes) {
        int start = -1;
        int firstLine = 0;
        while (at < text.length()) {
            char next = text.charAt(at);
            if (text.startsWith(delimiter, at)) {
                at += delimiter.length();
                if (start >= 0) {
                    return Optional.of(
                            new Statement(text.substring(start, at - delimiter.length()), firstLine, takeComments()));
                }
            } else if (Character.isWhitespace(next)) {
                at++;
            } else if (!skipComment(next) && !(start < 0 && skipDelimiterCommand())) {
                if (start < 0) {
                    start = at;
                    firstLine = line();
                }
                skipToken(next, backslashEscapes);
            }
        }
        return start < 0
                ? Optional.empty()
                : Optional.of(new Statement(text.substring(start), firstLine, takeComments()));
    }

    /** Those that no statement has taken. */
    List<Comment> takeComments() {
        List<Comment> taken = List.copyOf(comments);
        comments.clear();
        return taken;
    }

    boolean endsAtSemicolons() {
        return delimiter.equals(";");
    }

    private boolean skipComment(char next) {
        if (next == '#' || next == '-') {
            Matcher comment = LINE_COMMENT.matcher(text).region(at, text.length());
            if (comment.lookingAt()) {
                comments.add(new Comment(comment.group(), line()));
                at = comment.end();
                return true;
            }
        }
        // The server runs what is in /*! ... */.
        if (text.startsWith("/*", at) && !text.startsWith("/*!", at)) {
            int end = text.indexOf("*/", at + 2);
            if (end >= 0) {
                at = end + 2;
                return true;
            }
        }
        return false;
    }

    private boolean skipDelimiterCommand() {
        Matcher command = DELIMITER.matcher(text).region(at, text.length());
        if (!command.lookingAt()) {
            return false;
        }
        delimiter = command.group(1);
        at = command.end();
        return true;
    }

    private void skipToken(char first, boolean backslashEscapes) {
        at++;
        if (first == '\'' || first == '"' || first == '`') {
            while (at < text.length() && text.charAt(at) != first) {
                at += text.charAt(at) == '\\' && backslashEscapes && first != '`' ? 2 : 1;
            }
            at = Math.min(text.length(), at + 1);
        }
    }

    private int line() {
        for (; counted < at; counted++) {
            line += text.charAt(counted) == '\n' ? 1 : 0;
        }
        return line;
    }
}
