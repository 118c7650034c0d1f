package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNull;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/**
 * Spells a MariaDB statement in the tokens of MySQL's grammar. What it leaves as it is fails there, such as ALTER IGNORE,
 * and the catalog then stands in for the statement.
 */
final class MariaDbSyntax {
    /** Strings, names and comments, which are passed over, or else the start of a comment that the server has run. */
    private static final String QUOTED_OR_RUN =
            "'(?:[^'%1$s]++%2$s)*+'|\"(?:[^\"%1$s]++%2$s)*+\"|`[^`]*+`|(?:#|--\\s)[^\\n]*+"
                    + "|(/\\*M?!(?:\\d{5,6})?)|/\\*.*?\\*/";

    private static final Pattern WITH_ESCAPES =
            Pattern.compile(QUOTED_OR_RUN.formatted("\\\\", "|\\\\."), Pattern.DOTALL);
    private static final Pattern WITHOUT_ESCAPES = Pattern.compile(QUOTED_OR_RUN.formatted("", ""), Pattern.DOTALL);

    // The rest are matched against the tokens in capitals with a space before and after each. A quoted one is Q there.
    private static final String TABLE = "\\w+(?: \\. \\w+)?";
    private static final String COLUMN =
            "(?!(?:ADD|DROP|MODIFY|CHANGE|ALTER|RENAME|COLUMN|KEY|INDEX|UNIQUE|CONSTRAINT|FULLTEXT|SPATIAL|LIKE|NOT) )\\w+";

    private static final Pattern SETTINGS = Pattern.compile("^ (SET STATEMENT .*? FOR) ");
    private static final Pattern OR_REPLACE = Pattern.compile("^ CREATE (OR REPLACE) ");
    private static final Pattern CONDITION = Pattern.compile(
            " (?:ALTER(?: ONLINE| IGNORE)* TABLE|RENAME TABLES?|ADD|DROP|MODIFY|CHANGE|ALTER|COLUMN|KEY|INDEX|UNIQUE|CONSTRAINT|PARTITION) (IF(?: NOT)? EXISTS)(?= )");
    private static final Pattern WAITING = Pattern.compile("(?: TABLES? | TRUNCATE | ON |^ RENAME .* , )" + TABLE
            + " (WAIT \\d+|NOWAIT)(?= )|(?<= \\)) (WAIT \\d+|NOWAIT)(?= )");
    private static final Pattern VERSIONING = Pattern.compile(" (WITH(?:OUT)? SYSTEM VERSIONING)(?= )");
    private static final Pattern VERSIONING_CLAUSE = Pattern.compile(" ((?:ADD|DROP) SYSTEM VERSIONING)(?= )");
    private static final Pattern COMPRESSED =
            Pattern.compile(" (?:\\)|\\w*TEXT|\\w*BLOB|JSON) (COMPRESSED(?: = \\w+)?)(?= )");
    private static final Pattern OWN_TYPE = Pattern.compile(" (?:[(,]|(?:ADD|MODIFY)(?: COLUMN)?|CHANGE(?: COLUMN)? "
            + COLUMN + ") " + COLUMN + " (UUID|INET[46])(?= (?!\\())");
    private static final Pattern PERSISTENT = Pattern.compile(" \\) (PERSISTENT)(?= )");
    private static final Pattern IGNORED = Pattern.compile(" (?:\\)|ALTER (?:INDEX|KEY) \\w+) ((?:NOT )?IGNORED)(?= )");
    private static final Pattern DEFAULT_FUNCTION = Pattern.compile(" DEFAULT (\\w+) \\( \\)");
    private static final Pattern NUMERIC_OPTION =
            Pattern.compile(" (?:PAGE_\\w+|TRANSACTIONAL|ENCRYPTION_KEY_ID) = (\\d+)");

    private final List<Token> tokens;
    private final Set<Token> conditional = new HashSet<>();
    private final boolean replaces;

    MariaDbSyntax(List<Token> written) {
        tokens = new ArrayList<>(written);
        remove(SETTINGS);
        replaces = remove(OR_REPLACE);
        edit(CONDITION, found -> {
            conditional.add(tokens.get(tokens.indexOf(found.get(0)) - 1));
            found.clear();
        });
        Stream.of(WAITING, VERSIONING, COMPRESSED).forEach(this::remove);
        // Only the current rows are copied, and those stay as they are.
        retype(VERSIONING_CLAUSE, MySqlLexer.FORCE_SYMBOL);
        // The token keeps its text, by which TypeDeclarations tells these from JSON.
        retype(OWN_TYPE, MySqlLexer.JSON_SYMBOL);
        retype(PERSISTENT, MySqlLexer.STORED_SYMBOL);
        retype(IGNORED, MySqlLexer.INVISIBLE_SYMBOL);
        // All that matters of a function is that its value is no constant.
        retype(DEFAULT_FUNCTION, MySqlLexer.NOW_SYMBOL);
        retype(NUMERIC_OPTION, MySqlLexer.IDENTIFIER);
    }

    /**
     * The text with MySQL's plain mark on each comment that the server has run. It logs those for a later version as
     * ordinary comments.
     */
    static String withPlainComments(String sql, boolean backslashEscapes) {
        return !sql.contains("/*")
                ? sql
                : (backslashEscapes ? WITH_ESCAPES : WITHOUT_ESCAPES)
                        .matcher(sql)
                        .replaceAll(found -> found.group(1) != null ? "/*! " : "$0");
    }

    List<Token> tokens() {
        return tokens;
    }

    /** Whether the statement began with CREATE OR REPLACE. */
    boolean replaces() {
        return replaces;
    }

    /** Whether IF EXISTS or IF NOT EXISTS came after this token. */
    boolean isConditional(Token token) {
        return conditional.contains(token);
    }

    private boolean remove(Pattern pattern) {
        return edit(pattern, List::clear);
    }

    private void retype(Pattern pattern, int type) {
        edit(pattern, found -> {
            CommonToken other = new CommonToken(found.get(0));
            other.setType(type);
            found.clear();
            found.add(other);
        });
    }

    /** Hands over the tokens of each match's group, as a view that may be changed. Returns whether there was any. */
    private boolean edit(Pattern pattern, Consumer<List<Token>> change) {
        StringBuilder words = new StringBuilder();
        Map<Integer, Integer> indexAfterSpace = new HashMap<>();
        for (Token token : tokens) {
            indexAfterSpace.put(words.length(), indexAfterSpace.size());
            String text = token.getText().toUpperCase(Locale.ROOT);
            words.append(' ').append(text.matches("\\w+|\\p{Punct}") ? text : "Q");
        }
        indexAfterSpace.put(words.length(), tokens.size());
        List<MatchResult> matches =
                new ArrayList<>(pattern.matcher(words.append(' ')).results().toList());
        Collections.reverse(matches);
        for (MatchResult match : matches) {
            int group = match.group(1) != null ? 1 : 2;
            change.accept(tokens.subList(
                    requireNonNull(indexAfterSpace.get(match.start(group) - 1)),
                    requireNonNull(indexAfterSpace.get(match.end(group)))));
        }
        return !matches.isEmpty();
    }
}
