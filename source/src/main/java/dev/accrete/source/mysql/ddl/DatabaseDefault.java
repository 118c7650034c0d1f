package dev.accrete.source.mysql.ddl;

import dev.accrete.core.mysql.CharacterSets;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * The character set that a database's new tables get after a statement.
 *
 * @param characterSet null if the database is gone, or the statement does not tell
 */
public record DatabaseDefault(String database, @Nullable String characterSet) {
    private static final Set<String> OPTIONS =
            Set.of("DEFAULT", "CHARACTER", "CHAR", "CHARSET", "COLLATE", "ENCRYPTION", "READ");

    /** Empty for a statement that changes no database's default. */
    public static Optional<DatabaseDefault> after(LoggedStatement statement, KnownTables known) {
        StatementSyntax syntax = new StatementSyntax(statement, known);
        if (!syntax.opening().matches("(CREATE|ALTER|DROP) (DATABASE|SCHEMA) .+")) {
            return Optional.empty();
        }
        List<String> words = syntax.words();
        String verb = words.get(0);
        boolean conditional = words.get(2).equals("IF");
        int name = conditional ? words.indexOf("EXISTS") + 1 : 2;
        boolean unnamed = verb.equals("ALTER") && OPTIONS.contains(words.get(name));
        String database = unnamed
                ? statement.database()
                : StatementSyntax.unquote(
                        syntax.tokens().map(Token::getText).toList().get(name));
        Optional<String> named = named(words.subList(unnamed ? name : name + 1, words.size()));
        // CREATE DATABASE IF NOT EXISTS is logged even when it does nothing.
        if (verb.equals("CREATE") ? conditional : verb.equals("ALTER") && named.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new DatabaseDefault(
                known.ignoresCase() ? database.toLowerCase(Locale.ROOT) : database,
                verb.equals("DROP") ? null : named.orElse(statement.serverCharacterSet())));
    }

    private static Optional<String> named(List<String> options) {
        List<String> words = options.stream().filter(word -> !word.equals("=")).toList();
        for (int i = 1; i < words.size(); i++) {
            if (Set.of("SET", "CHARSET", "COLLATE").contains(words.get(i - 1))
                    && CharacterSets.isTiedToOne(StatementSyntax.unquote(words.get(i)))) {
                // A character set's name is what comes before the first underscore of a collation's.
                return Optional.of(CharacterSets.ofCollation(StatementSyntax.unquote(words.get(i))));
            }
        }
        return Optional.empty();
    }
}
