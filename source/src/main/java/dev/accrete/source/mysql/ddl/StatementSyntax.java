package dev.accrete.source.mysql.ddl;

import dev.accrete.core.mysql.MySqlStrings;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import io.debezium.antlr.mysql.SqlMode;
import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** One statement read with Debezium's MySQL grammar, under the modes of the session that ran it. */
final class StatementSyntax {
    private static final Set<String> INTRODUCERS = Stream.of(
                    "armscii8 ascii big5 binary cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 cp932 dec8 eucjpms euckr gb18030",
                    "gb2312 gbk geostd8 greek hebrew hp8 keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman sjis",
                    "swe7 tis620 ucs2 ujis utf16 utf16le utf32 utf8 utf8mb3 utf8mb4")
            .flatMap(names -> Arrays.stream(names.split(" ", -1)))
            .map(name -> "_" + name)
            .collect(Collectors.toUnmodifiableSet());

    private final LoggedStatement statement;
    private final KnownTables known;
    private final Set<SqlMode> modes = EnumSet.noneOf(SqlMode.class);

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
    }

    LoggedStatement statement() {
        return statement;
    }

    KnownTables known() {
        return known;
    }

    /** The statement's tokens, read lazily so that a look at the first words of a huge statement is cheap. */
    Stream<Token> tokens() {
        return tokens(statement.sql());
    }

    private Stream<Token> tokens(String sql) {
        MySqlLexer lexer = lexer(sql);
        return Stream.generate(lexer::nextToken)
                .takeWhile(token -> token.getType() != Token.EOF)
                .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL);
    }

    /** Throws if the grammar does not take the whole text as one statement. */
    MySqlParser.SimpleStatementContext parse() {
        MySqlParser parser = new MySqlParser(new CommonTokenStream(lexer(statement.sql())));
        parser.serverVersion = known.serverVersion();
        parser.sqlModes = modes;
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        List<MySqlParser.QueryContext> queries = parser.queries().query();
        if (queries.size() != 1) {
            throw new IllegalArgumentException("not one statement");
        }
        return queries.get(0).simpleStatement();
    }

    private MySqlLexer lexer(String sql) {
        MySqlLexer lexer = new MySqlLexer(CharStreams.fromString(sql));
        lexer.serverVersion = known.serverVersion();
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

    String source(ParserRuleContext part) {
        return part.getStart()
                .getInputStream()
                .getText(Interval.of(
                        part.getStart().getStartIndex(), part.getStop().getStopIndex()));
    }

    /** An expression's words, without the quoting, case and outer brackets that the catalog adds. */
    List<String> words(String expression) {
        List<String> words = tokens(expression)
                .filter(token -> token.getType() != MySqlLexer.UNDERSCORE_CHARSET)
                .map(token -> token.getType() == MySqlLexer.SINGLE_QUOTED_TEXT
                                || token.getType() == MySqlLexer.DOUBLE_QUOTED_TEXT
                        ? token.getText()
                        : unquote(token.getText()).toLowerCase(Locale.ROOT))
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
