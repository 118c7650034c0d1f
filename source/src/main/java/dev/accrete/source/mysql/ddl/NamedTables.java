package dev.accrete.source.mysql.ddl;

import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/** Finds the tables that a statement acts on from its words alone, for the statements that the grammar lacks. */
final class NamedTables {
    private static final Set<String> BEFORE_A_NAME = Set.of("TABLE", "TABLES", "TRUNCATE", "EXISTS", "RENAME", "TO");
    private static final Set<String> NO_NAME = Set.of("TABLE", "IF", "TO", "AS", "COLUMN", "INDEX", "KEY", "BY");
    private static final Set<String> PARTS = Set.of("COLUMN", "INDEX", "KEY");

    private NamedTables() {}

    /** In the order of the text. A table that is only referred to, as by a foreign key or by LIKE, is not among them. */
    static List<TableName> in(StatementSyntax syntax) {
        List<String> words = syntax.words();
        List<String> names = syntax.tokens()
                .map(Token::getText)
                .map(StatementSyntax::unquote)
                .toList();
        boolean ofIndex = words.subList(0, Math.min(3, words.size())).contains("INDEX");
        boolean takesList = !ofIndex && !Set.of("ALTER", "CREATE").contains(words.get(0));
        List<TableName> tables = new ArrayList<>();
        for (int i = 1; i < words.size(); i++) {
            String previous = words.get(i - 1);
            boolean starts = ofIndex
                    ? previous.equals("ON") && tables.isEmpty()
                    : (BEFORE_A_NAME.contains(previous)
                                    && !(previous.equals("TO") && i > 2 && PARTS.contains(words.get(i - 3))))
                            || (previous.equals("AS")
                                    && i > 1
                                    && words.get(i - 2).equals("RENAME"))
                            || (previous.equals(",") && takesList);
            if (starts && !NO_NAME.contains(words.get(i))) {
                boolean qualified = i + 2 < words.size() && words.get(i + 1).equals(".");
                tables.add(syntax.known()
                        .resolve(
                                qualified
                                        ? new TableName(names.get(i), names.get(i + 2))
                                        : new TableName(syntax.statement().database(), names.get(i))));
            }
        }
        return tables;
    }
}
