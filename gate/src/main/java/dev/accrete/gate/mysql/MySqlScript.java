package dev.accrete.gate.mysql;

import dev.accrete.gate.SqlScript;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Splits a file into statements as the mysql client does, DELIMITER included. */
public final class MySqlScript extends SqlScript {
    private static final Pattern DELIMITER = Pattern.compile("(?i)delimiter[ \\t]+(\\S+)[^\\n]*");
    private static final Pattern LINE_COMMENT = Pattern.compile("(#|--(?=\\s|\\z|(?i:accrete)))[^\\n]*");

    private String delimiter = ";";

    public MySqlScript(String whole) {
        super(whole, LINE_COMMENT);
    }

    boolean endsAtSemicolons() {
        return delimiter.equals(";");
    }

    @Override
    protected boolean skipDelimiter() {
        boolean found = text.startsWith(delimiter, at);
        at += found ? delimiter.length() : 0;
        return found;
    }

    /** The server runs a comment that starts with an exclamation mark, and MariaDB one that has an M before that. */
    @Override
    protected boolean skipBlockComment() {
        int end = text.startsWith("/*", at) && !text.startsWith("/*!", at) && !text.startsWith("/*M!", at)
                ? text.indexOf("*/", at + 2)
                : -1;
        at = end < 0 ? at : end + 2;
        return end >= 0;
    }

    @Override
    protected boolean skipClientCommand() {
        Optional<MatchResult> command = take(DELIMITER);
        command.ifPresent(found -> delimiter = found.group(1));
        return command.isPresent();
    }

    @Override
    protected void skipToken(boolean backslashEscapes) {
        char first = text.charAt(at++);
        if (first == '\'' || first == '"' || first == '`') {
            skipQuoted(first, backslashEscapes && first != '`');
        }
    }
}
