package dev.accrete.source.mysql.ddl;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.TableName;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables that a write may have changed when it is in the log as a statement, not as rows. */
final class LoggedWrites {
    private static final Logger LOG = LoggerFactory.getLogger(LoggedWrites.class);
    private static final int LONGEST_PARSED = 100_000;

    private LoggedWrites() {}

    static Map<TableName, Change> of(StatementSyntax syntax) {
        KnownTables known = syntax.known();
        LoggedStatement statement = syntax.statement();
        Predicate<TableName> written;
        try {
            written = written(syntax);
        } catch (RuntimeException | StackOverflowError e) {
            // Only the class is logged, since a parser's message can quote the values of masked columns.
            LOG.info(
                    "A logged write cannot be followed ({}), so it counts against every table that it could reach",
                    e.getClass().getSimpleName());
            written = table -> statement.databases() == null
                    || statement.databases().stream().anyMatch(table.database()::equalsIgnoreCase);
        }
        String verb = syntax.tokens().findFirst().map(Token::getText).orElse("").toUpperCase(Locale.ROOT);
        Effect effect = Effect.onTable(
                Effect.Kind.LOG_INCOMPLETE,
                "a write (" + verb + ") was logged as a statement, so its rows are not in the log");
        Map<TableName, Change> changes = new LinkedHashMap<>();
        known.followed().stream()
                .filter(written)
                .forEach(table ->
                        changes.put(table, new Change(known.shapeOf(table), known.shapeOf(table), List.of(effect))));
        return changes;
    }

    /** Tests whether the statement may write to a table. Throws if its targets cannot be worked out. */
    private static Predicate<TableName> written(StatementSyntax syntax) {
        LoggedStatement logged = syntax.statement();
        if (logged.sql().length() > LONGEST_PARSED) {
            throw new IllegalArgumentException("too large to follow");
        }
        MySqlParser.SimpleStatementContext statement = syntax.parse();
        List<TableName> named = StatementSyntax.all(statement, MySqlParser.TableRefContext.class)
                .map(syntax::table)
                .toList();
        List<TableName> targets = statement.insertStatement() != null || statement.replaceStatement() != null
                ? named.subList(0, 1)
                : named;
        if (targets.isEmpty() || callsStoredFunction(statement)) {
            throw new IllegalArgumentException("a function may write anywhere");
        }
        // A trigger or a view reaches the target's own database, and any that the statement used without naming it.
        Set<String> reached = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<TableName> indirect = targets.stream()
                .filter(syntax.known().catalog()::mayWriteElsewhere)
                .toList();
        if (!indirect.isEmpty()) {
            if (logged.databases() == null) {
                throw new IllegalArgumentException("a trigger may write to any database");
            }
            reached.addAll(logged.databases());
            named.forEach(table -> reached.remove(table.database()));
            indirect.forEach(table -> reached.add(table.database()));
        }
        return table -> targets.contains(table) || reached.contains(table.database());
    }

    /** The grammar cannot tell a stored function from a built-in one, so all but those of checksum tools count. */
    private static boolean callsStoredFunction(ParseTree statement) {
        return StatementSyntax.all(statement, MySqlParser.FunctionCallContext.class)
                .anyMatch(call -> !call.getChild(0)
                                .getText()
                                .matches(
                                        "(?i)crc32|conv|concat|concat_ws|lower|upper|isnull|ifnull|lpad|md5|sha1|round|abs|unix_timestamp")
                        || IntStream.range(1, call.getChildCount())
                                .mapToObj(call::getChild)
                                .anyMatch(LoggedWrites::callsStoredFunction));
    }
}
