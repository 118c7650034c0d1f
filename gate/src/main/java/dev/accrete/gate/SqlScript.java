package dev.accrete.gate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a file into statements as its database's own client does. */
public abstract class SqlScript {
    /** The part of a file by which goose, sql-migrate or dbmate undoes it. It may come first. */
    private static final Pattern DOWN = Pattern.compile(
            "(?ims)^--\\s*(\\+goose |\\+migrate |migrate:)down\\b.*?(?=^--\\s*(\\+goose |\\+migrate |migrate:)up\\b|\\z)");

    protected final String text;
    protected int at;

    private final Pattern lineComment;
    private final List<Comment> comments = new ArrayList<>();
    private int counted;
    private int line = 1;

    public record Comment(String text, int line) {}

    /** A statement, with the line comments above it and in it. */
    public record Statement(String sql, int line, List<Comment> comments) {
        /** The text of a file that has only this statement and its comments, with their line numbers kept. */
        public String inPlace() {
            String[] above = new String[line - 1];
            Arrays.fill(above, "\n");
            comments.stream()
                    .filter(comment -> comment.line < line)
                    .forEach(comment -> above[comment.line - 1] = comment.text + "\n");
            return String.join("", above) + sql;
        }
    }

    protected SqlScript(String whole, Pattern lineComment) {
        text = DOWN.matcher(whole).replaceAll(down -> down.group().replaceAll("[^\\n]+", ""));
        this.lineComment = lineComment;
    }

    /** This and the next two methods move past what they name if it comes next, and return whether it did. */
    protected abstract boolean skipDelimiter();

    protected abstract boolean skipBlockComment();

    protected abstract boolean skipClientCommand();

    protected abstract void skipToken(boolean backslashEscapes);

    /** Reads the next statement. They are read one at a time, since one can change the quoting rules for the next. */
    public final Optional<Statement> next(boolean backslashEscapes) {
        int start = -1;
        int firstLine = 0;
        while (at < text.length()) {
            int end = at;
            if (skipDelimiter()) {
                if (start >= 0) {
                    return Optional.of(new Statement(text.substring(start, end), firstLine, takeComments()));
                }
            } else if (Character.isWhitespace(text.charAt(at))) {
                at++;
            } else if (!skipLineComment() && !skipBlockComment() && !(start < 0 && skipClientCommand())) {
                if (start < 0) {
                    start = at;
                    firstLine = line();
                }
                skipToken(backslashEscapes);
            }
        }
        return start < 0
                ? Optional.empty()
                : Optional.of(new Statement(text.substring(start), firstLine, takeComments()));
    }

    /** Returns the comments that no statement has taken yet, and forgets them. */
    public final List<Comment> takeComments() {
        List<Comment> taken = List.copyOf(comments);
        comments.clear();
        return taken;
    }

    /** Moves past a match that starts here. */
    protected final Optional<MatchResult> take(Pattern pattern) {
        Matcher match = pattern.matcher(text).region(at, text.length());
        if (!match.lookingAt()) {
            return Optional.empty();
        }
        at = match.end();
        return Optional.of(match);
    }

    /** Moves from just after an opening quote to just after the closing one. */
    protected final void skipQuoted(char quote, boolean backslashEscapes) {
        while (at < text.length() && text.charAt(at) != quote) {
            at += text.charAt(at) == '\\' && backslashEscapes ? 2 : 1;
        }
        at = Math.min(text.length(), at + 1);
    }

    private boolean skipLineComment() {
        Optional<MatchResult> comment =
                text.charAt(at) == '#' || text.charAt(at) == '-' ? take(lineComment) : Optional.empty();
        comment.ifPresent(found -> comments.add(new Comment(found.group(), line())));
        return comment.isPresent();
    }

    private int line() {
        for (; counted < at; counted++) {
            line += text.charAt(counted) == '\n' ? 1 : 0;
        }
        return line;
    }
}
