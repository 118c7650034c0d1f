package dev.accrete.gate.postgres;

import dev.accrete.gate.SqlScript;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a file into statements as psql does: with dollar quotes, nested comments, function bodies and the rows of a
 * COPY.
 */
public final class PostgresScript extends SqlScript {
    private static final Pattern LINE_COMMENT = Pattern.compile("--[^\\n]*");
    private static final Pattern WORD = Pattern.compile("[\\w\\P{ASCII}][\\w$\\P{ASCII}]*");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$((?!\\d)[\\w\\P{ASCII}]*)\\$");
    private static final Pattern END_OF_ROWS = Pattern.compile("(?m)^\\\\\\.$");

    /**
     * The psql commands that change no schema and are skipped. Any other, such as one that includes a file, reaches the
     * server and fails.
     */
    private static final Pattern COMMAND =
            Pattern.compile("\\\\((un)?restrict|c|connect|set|echo|timing|encoding)\\b[^\\n]*");

    private int brackets;
    private int blocks;
    private String previousWord = "";

    public PostgresScript(String whole) {
        super(whole, LINE_COMMENT);
    }

    /** Takes the rows that follow a COPY FROM STDIN. */
    String takeRows() {
        int start = text.indexOf('\n', at) < 0 ? text.length() : text.indexOf('\n', at) + 1;
        Matcher end = END_OF_ROWS.matcher(text);
        boolean ended = end.find(start);
        at = ended ? end.end() : text.length();
        return text.substring(start, ended ? end.start() : at);
    }

    @Override
    protected boolean skipDelimiter() {
        boolean found = text.charAt(at) == ';' && brackets == 0 && blocks == 0;
        at += found ? 1 : 0;
        return found;
    }

    @Override
    protected boolean skipBlockComment() {
        int depth = 0;
        int end = at;
        while (end < text.length() && (depth > 0 || (end == at && text.startsWith("/*", end)))) {
            int step = text.startsWith("/*", end) ? 1 : text.startsWith("*/", end) ? -1 : 0;
            depth += step;
            end += step == 0 ? 1 : 2;
        }
        // A comment that is never closed is sent to the server, which reports the error.
        boolean found = depth == 0 && end > at;
        at = found ? end : at;
        return found;
    }

    @Override
    protected boolean skipClientCommand() {
        return take(COMMAND).isPresent();
    }

    @Override
    protected void skipToken(boolean backslashEscapes) {
        Optional<MatchResult> word = take(WORD);
        if (word.isPresent()) {
            word(word.get().group().toLowerCase(Locale.ROOT));
            return;
        }
        Optional<MatchResult> dollars = take(DOLLAR_QUOTE);
        if (dollars.isPresent()) {
            int end = text.indexOf(dollars.get().group(), at);
            at = end < 0 ? text.length() : end + dollars.get().group().length();
            return;
        }
        char first = text.charAt(at++);
        switch (first) {
            case '\'', '"' -> skipQuoted(first, backslashEscapes && first == '\'');
            case '(' -> brackets++;
            case ')' -> brackets = Math.max(0, brackets - 1);
            default -> {}
        }
    }

    private void word(String word) {
        while (word.equals("e") && text.startsWith("'", at)) {
            at++;
            skipQuoted('\'', true);
        }
        if ((word.equals("atomic") && previousWord.equals("begin")) || (blocks > 0 && word.equals("case"))) {
            blocks++;
        } else if (blocks > 0 && word.equals("end")) {
            blocks--;
        }
        previousWord = word;
    }
}
