package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.mysql.MySqlStrings;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What a generated column's values depend on. The answers are the same for a statement's spelling and for the catalog's. */
public final class Expression {
    private static final Pattern TOKEN = Pattern.compile(
            "'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\"|`(?:[^`]++|``)*+`|[\\w$\\P{ASCII}]++|->>?|\\S",
            Pattern.DOTALL);

    private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", ".", "(", ")");
    private static final Set<String> JSON_PATHS = Set.of("->", "->>", "json_extract", "json_unquote", ",", "(", ")");
    private static final Set<String> JOINING = Set.of("concat", "concat_ws", ",", "(", ")");

    /** Functions whose result depends on who asks, or when. MySQL allows only the first in a column, and MariaDB all. */
    private static final Set<String> OF_THE_SESSION = Set.of(
            ("from_unixtime now sysdate curdate curtime current_date current_time current_timestamp localtime localtimestamp"
                            + " utc_date utc_time utc_timestamp rand random_bytes uuid uuid_short uuid_v4 uuid_v7 sys_guid"
                            + " user current_user current_role session_user system_user connection_id database schema @")
                    .split(" ", -1));

    private final Shape table;
    private final Column column;
    private final List<String> tokens;

    /** The table must have all of its columns, as {@link Shape#logged} gives them. */
    public Expression(Shape table, Column column) {
        this.table = table;
        this.column = column;
        List<String> all = TOKEN.matcher(requireNonNullElse(column.expression(), ""))
                .results()
                .map(MatchResult::group)
                .toList();
        // The catalog puts a character set, such as _utf8mb4, before each string.
        tokens = IntStream.range(0, all.size())
                .filter(i -> !(all.get(i).startsWith("_") && i + 1 < all.size() && isString(all.get(i + 1))))
                .mapToObj(i -> isString(all.get(i)) ? all.get(i) : all.get(i).toLowerCase(Locale.ROOT))
                .toList();
    }

    /**
     * The shape without the virtual columns that depend on the session, as on its time zone. The log has such a column as its writer's session
     * gives it, and a read as the reader's does, so it has no one value to copy.
     */
    public static Shape skippingSessionDependent(Shape logged) {
        List<Column> copied = new ArrayList<>();
        Map<Integer, Column> skipped = new HashMap<>();
        for (Column column : logged.columns()) {
            if (column.virtual() && new Expression(logged, column).dependsOnSession()) {
                skipped.put(copied.size() + skipped.size(), column);
            } else {
                copied.add(column);
            }
        }
        return logged.with(copied, skipped);
    }

    private boolean dependsOnSession() {
        return isTimestamp(column)
                || IntStream.range(0, tokens.size())
                        .anyMatch(i ->
                                OF_THE_SESSION.contains(token(i)) && columnAt(i).isEmpty())
                || IntStream.range(0, tokens.size())
                        .filter(i -> !isTestedForNull(i))
                        .anyMatch(i -> columnAt(i)
                                .filter(input -> isTimestamp(input)
                                        || (input.virtual() && new Expression(table, input).dependsOnSession()))
                                .isPresent());
    }

    private boolean isTestedForNull(int index) {
        return token(index + 1).equals("is")
                || (token(index - 2).equals("isnull") && token(index + 1).equals(")"));
    }

    public static boolean isTimestamp(Column column) {
        return MySqlTypes.parse(column.type()) instanceof MySqlType.Temporal time
                && time.clock() == MySqlType.Clock.TIMESTAMP;
    }

    /** The columns that the expression names. */
    public List<Column> inputs() {
        return IntStream.range(0, tokens.size())
                .mapToObj(this::columnAt)
                .flatMap(Optional::stream)
                .distinct()
                .toList();
    }

    /**
     * Whether no session's setting and no collation can change the result. That is known of a few simple forms: sums
     * and products of numbers, paths into JSON, and texts that are joined.
     */
    public boolean isSteady() {
        MySqlType result = MySqlTypes.parse(column.type());
        return inputs().stream()
                        .allMatch(input -> input.expression() == null || new Expression(table, input).isSteady())
                && ((isNumber(result)
                                && consistsOf(
                                        ARITHMETIC,
                                        MySqlType.Int.class,
                                        MySqlType.Decimal.class,
                                        MySqlType.Floating.class))
                        || ((isNumber(result) || result instanceof MySqlType.Textual)
                                && consistsOf(JSON_PATHS, MySqlType.Document.class))
                        || (result instanceof MySqlType.Textual
                                && consistsOf(JOINING, MySqlType.Chars.class, MySqlType.Text.class)));
    }

    private static boolean isNumber(MySqlType type) {
        return type instanceof MySqlType.Int || type instanceof MySqlType.Decimal || type instanceof MySqlType.Floating;
    }

    private boolean consistsOf(Set<String> words, Class<?>... inputTypes) {
        return IntStream.range(0, tokens.size())
                .allMatch(i -> columnAt(i)
                        .map(input -> MySqlTypes.parse(input.type()))
                        // A session can ask for a CHAR's padding.
                        .map(type -> List.of(inputTypes).contains(type.getClass())
                                && !(type instanceof MySqlType.Chars chars && chars.fixed()))
                        .orElseGet(() -> words.contains(token(i)) || isLiteral(token(i))));
    }

    /**
     * The columns, literals and arithmetic signs, in their order. The catalog spells functions and brackets in its own
     * way but keeps these, so two expressions that differ in them are different.
     */
    public List<String> operands() {
        return IntStream.range(0, tokens.size())
                .mapToObj(i -> columnAt(i)
                        .map(input -> input.name().toLowerCase(Locale.ROOT))
                        .orElse(
                                isString(token(i))
                                        ? MySqlStrings.unquote(token(i), true)
                                        : token(i).matches("\\d+|[-+*/]") ? token(i) : ""))
                .filter(operand -> !operand.isEmpty())
                .toList();
    }

    /** Whether the other is spelled alike, apart from quotes and the brackets around the whole. */
    public boolean isSpelledAs(Expression other) {
        return words().equals(other.words());
    }

    private List<String> words() {
        List<String> words = tokens.stream()
                .map(token -> token.startsWith("`") ? MySqlStrings.unquote(token, false) : token)
                .toList();
        while (isBracketed(words)) {
            words = words.subList(1, words.size() - 1);
        }
        return words;
    }

    private static boolean isBracketed(List<String> words) {
        int depth = 0;
        for (int i = 0; i < words.size(); i++) {
            depth += words.get(i).equals("(") ? 1 : words.get(i).equals(")") ? -1 : 0;
            if (depth == 0) {
                return i > 0 && i == words.size() - 1;
            }
        }
        return false;
    }

    /** A column names only others, and of the generated ones only those before it. */
    private Optional<Column> columnAt(int index) {
        String token = token(index);
        return isString(token) || token(index + 1).equals("(")
                ? Optional.empty()
                : table.find(token.startsWith("`") ? MySqlStrings.unquote(token, false) : token)
                        .filter(input -> input.expression() == null
                                || table.columns().indexOf(input)
                                        < table.columns().indexOf(column));
    }

    private String token(int index) {
        return index < 0 || index >= tokens.size() ? "" : tokens.get(index);
    }

    private static boolean isString(String token) {
        return token.startsWith("'") || token.startsWith("\"");
    }

    private static boolean isLiteral(String token) {
        return isString(token) || token.matches("\\d+");
    }
}
