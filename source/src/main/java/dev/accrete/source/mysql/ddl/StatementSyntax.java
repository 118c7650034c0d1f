package dev.accrete.source.mysql.ddl;

import dev.accrete.core.mysql.MySqlStrings;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import io.debezium.antlr.mysql.SqlMode;
import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One statement read with Debezium's MySQL grammar, under the modes of the session that ran it. */
final class StatementSyntax {
    private static final Set<String> INTRODUCERS = Stream.of(
                    "armscii8 ascii big5 binary cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 cp932 dec8 eucjpms euckr gb18030",
                    "gb2312 gbk geostd8 greek hebrew hp8 keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman sjis",
                    "swe7 tis620 ucs2 ujis utf16 utf16le utf32 utf8 utf8mb3 utf8mb4")
            .flatMap(names -> Arrays.stream(names.split(" ", -1)))
            .map(name -> "_" + name)
            .collect(Collectors.toUnmodifiableSet());

    private static final int MOST_DOUBTFUL_WORDS = 6;
    /** The version of MySQL whose grammar has most of MariaDB's. */
    private static final int GRAMMAR_FOR_MARIADB = 80_040;
    /** The first words of those statements of MariaDB's that may have syntax of its own which matters. */
    private static final Pattern RESPELLED = Pattern.compile("(?i)ALTER|CREATE|DROP|RENAME|TRUNCATE|OPTIMIZE|SET");

    private static final Logger LOG = LoggerFactory.getLogger(StatementSyntax.class);

    private final LoggedStatement statement;
    private final KnownTables known;
    private final Set<SqlMode> modes = EnumSet.noneOf(SqlMode.class);
    private final String sql;
    private final int grammarVersion;
    private final @Nullable MariaDbSyntax respelled;

    StatementSyntax(LoggedStatement statement, KnownTables known) {
        this.statement = statement;
        this.known = known;
        Map.of(
                        Mode.ANSI_QUOTES, SqlMode.AnsiQuotes,
                        Mode.PIPES_AS_CONCAT, SqlMode.PipesAsConcat,
                        Mode.IGNORE_SPACE, SqlMode.IgnoreSpace,
                        Mode.NO_BACKSLASH_ESCAPES, SqlMode.NoBackslashEscapes)
                .forEach((ours, theirs) -> {
                    if (statement.has(ours)) {
                        modes.add(theirs);
                    }
                });
        boolean mariaDb = known.isMariaDb();
        sql = mariaDb
                ? MariaDbSyntax.withPlainComments(statement.sql(), !statement.has(Mode.NO_BACKSLASH_ESCAPES))
                : statement.sql();
        grammarVersion = mariaDb ? GRAMMAR_FOR_MARIADB : known.serverVersion();
        respelled = mariaDb
                        && written()
                                .limit(1)
                                .anyMatch(first ->
                                        RESPELLED.matcher(first.getText()).matches())
                ? new MariaDbSyntax(written().toList())
                : null;
    }

    LoggedStatement statement() {
        return statement;
    }

    KnownTables known() {
        return known;
    }

    /** The statement's tokens, read lazily so that a look at the first words of a huge statement is cheap. */
    Stream<Token> tokens() {
        return respelled != null ? respelled.tokens().stream() : written();
    }

    /** Whether it is MariaDB's CREATE OR REPLACE, whose tokens are those of a plain CREATE. */
    boolean replaces() {
        return respelled != null && respelled.replaces();
    }

    /** Whether the clause has MariaDB's IF EXISTS or IF NOT EXISTS, which its tokens lack. */
    boolean isConditional(ParseTree clause) {
        MariaDbSyntax marks = respelled;
        return marks != null && all(clause, TerminalNode.class).anyMatch(word -> marks.isConditional(word.getSymbol()));
    }

    private Stream<Token> written() {
        MySqlLexer lexer = lexer();
        return Stream.generate(lexer::nextToken)
                .takeWhile(token -> token.getType() != Token.EOF)
                .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL);
    }

    /** Throws if the grammar does not take the whole text as one statement. */
    MySqlParser.SimpleStatementContext parse() {
        if (known.isMariaDb() && (statement.has(Mode.ORACLE) || statement.has(Mode.MAXDB))) {
            throw new IllegalArgumentException("its sql_mode gives the names of types another meaning");
        }
        try {
            return parse(tokens().toList());
        } catch (ParseCancellationException refused) {
            return parseWithKeywordsAsNames().orElseThrow(() -> refused);
        }
    }

    /**
     * The grammar reserves some words that the server takes as names, such as URL. Each of them in the statement may
     * be either, so the choices are tried in turn.
     */
    private Optional<MySqlParser.SimpleStatementContext> parseWithKeywordsAsNames() {
        List<Token> tokens = tokens().toList();
        Map<String, Boolean> isDoubtful = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        List<Token> doubtful = tokens.stream()
                .filter(token -> token.getText().matches("[A-Za-z]\\w*")
                        && isDoubtful.computeIfAbsent(
                                token.getText(),
                                word -> !isTakenAsName(token)
                                        && !known.catalog().isReserved(word)))
                .toList();
        for (int keywords = 0;
                !doubtful.isEmpty() && keywords < 1 << Math.min(doubtful.size(), MOST_DOUBTFUL_WORDS);
                keywords++) {
            BitSet asKeyword = BitSet.valueOf(new long[] {keywords});
            try {
                return Optional.of(parse(tokens.stream()
                        .map(token -> doubtful.contains(token) && !asKeyword.get(doubtful.indexOf(token))
                                ? asName(token)
                                : token)
                        .toList()));
            } catch (ParseCancellationException refused) {
                LOG.debug("The grammar refuses a statement with choice {} of its keywords as names", keywords);
            }
        }
        return Optional.empty();
    }

    private boolean isTakenAsName(Token token) {
        try {
            parser(List.of(token)).identifier();
            return true;
        } catch (ParseCancellationException refused) {
            return false;
        }
    }

    private static Token asName(Token keyword) {
        CommonToken name = new CommonToken(keyword);
        name.setType(MySqlLexer.IDENTIFIER);
        return name;
    }

    private MySqlParser.SimpleStatementContext parse(List<Token> tokens) {
        List<MySqlParser.QueryContext> queries = parser(tokens).queries().query();
        if (queries.size() != 1) {
            throw new IllegalArgumentException("not one statement");
        }
        // The grammar takes any two names for a table option, and could read an unknown clause of MariaDB's as some.
        if (known.isMariaDb()
                && all(queries.get(0), MySqlParser.CreateTableOptionContext.class)
                        .anyMatch(option -> option.getChild(0) instanceof MySqlParser.IdentifierContext
                                && option.EQUAL_OPERATOR() == null)) {
            throw new ParseCancellationException();
        }
        return queries.get(0).simpleStatement();
    }

    private MySqlParser parser(List<Token> tokens) {
        MySqlParser parser = new MySqlParser(new CommonTokenStream(new ListTokenSource(tokens)));
        parser.serverVersion = grammarVersion;
        parser.sqlModes = modes;
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        return parser;
    }

    /** The first three words in capitals, each with a space after it. */
    String opening() {
        return tokens().limit(3)
                .map(token -> token.getText().toUpperCase(Locale.ROOT) + " ")
                .collect(Collectors.joining())
                .replace('\n', ' ');
    }

    /** The tokens' texts in capitals, with their quotes. */
    List<String> words() {
        return tokens().map(token -> token.getText().toUpperCase(Locale.ROOT)).toList();
    }

    /**
     * Whether the server may have copied every row into a new table. The log does not say, and old_alter_table makes
     * it do so for any change, unless the statement asks for another algorithm.
     */
    boolean mayCopyTable() {
        List<String> words = words().stream().filter(word -> !word.equals("=")).toList();
        int last = words.lastIndexOf("ALGORITHM");
        return last < 0
                || last + 1 == words.size()
                || !Set.of("INSTANT", "INPLACE", "NOCOPY").contains(words.get(last + 1));
    }

    private MySqlLexer lexer() {
        MySqlLexer lexer = new MySqlLexer(CharStreams.fromString(sql));
        lexer.serverVersion = grammarVersion;
        lexer.sqlModes = modes;
        lexer.charSets = INTRODUCERS;
        lexer.removeErrorListeners();
        return lexer;
    }

    String name(ParseTree identifier) {
        return unquote(identifier.getText());
    }

    static String unquote(String identifier) {
        return "`\"'".indexOf(identifier.charAt(0)) >= 0 ? MySqlStrings.unquote(identifier, false) : identifier;
    }

    String text(ParseTree literal) {
        return MySqlStrings.unquote(literal.getText(), !statement.has(Mode.NO_BACKSLASH_ESCAPES));
    }

    TableName table(ParseTree reference) {
        List<String> parts = all(reference, MySqlParser.IdentifierContext.class)
                .map(this::name)
                .toList();
        return known.resolve(
                new TableName(parts.size() > 1 ? parts.get(0) : statement.database(), parts.get(parts.size() - 1)));
    }

    /** An expression's text without comments, and with backticks for any quotes around a name. */
    String expression(ParseTree expression) {
        return all(expression, TerminalNode.class)
                .map(TerminalNode::getSymbol)
                .map(token -> token.getType() == MySqlLexer.DOUBLE_QUOTED_TEXT && statement.has(Mode.ANSI_QUOTES)
                        ? Names.backticks(unquote(token.getText()))
                        : token.getText())
                .collect(Collectors.joining(" "));
    }

    /** The outermost nodes of a kind under this one, in the order of the text. */
    static <T extends ParseTree> Stream<T> all(@Nullable ParseTree tree, Class<T> kind) {
        if (tree == null) {
            return Stream.empty();
        }
        return kind.isInstance(tree)
                ? Stream.of(kind.cast(tree))
                : IntStream.range(0, tree.getChildCount())
                        .mapToObj(tree::getChild)
                        .flatMap(child -> all(child, kind));
    }
}
