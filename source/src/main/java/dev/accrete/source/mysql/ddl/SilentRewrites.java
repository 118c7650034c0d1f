package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What an ALTER TABLE does to the values of the columns that it keeps, beyond what their types tell. */
final class SilentRewrites {
    private SilentRewrites() {}

    static List<Effect> of(StatementSyntax syntax, Change change) {
        Shape before = requireNonNull(change.before());
        Shape after = requireNonNull(change.after());
        Map<Column, Column> kept = new LinkedHashMap<>();
        for (Column old : before.columns()) {
            if (change.effect(Kind.COLUMN_DROPPED, old.name()).isEmpty()) {
                kept.put(
                        old,
                        after.column(change.renames().getOrDefault(old.name(), old.name()))
                                .orElseThrow());
            }
        }
        // What an expression gives can depend on the types of its inputs, and on its own.
        Set<String> unsteady = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        change.effects().stream()
                .filter(effect -> effect.kind() == Kind.COLUMN_DROPPED)
                .forEach(effect -> unsteady.add(effect.column()));
        kept.forEach((old, now) -> {
            if (!computesAlike(old, now) || (old.nullable() && !now.nullable() && !checksNulls(syntax, now))) {
                unsteady.add(now.name());
            }
        });
        List<Effect> effects = new ArrayList<>();
        kept.forEach((old, now) -> {
            rewrite(syntax, old, now, unsteady).ifPresent(why -> {
                effects.add(new Effect(Kind.VALUES_CHANGED, old.name(), why));
                unsteady.add(now.name());
            });
            if (old.nullable() && !now.nullable() && checksNulls(syntax, now)) {
                effects.add(new Effect(Kind.NULLS_CHECKED, old.name(), ""));
            }
        });
        return effects;
    }

    private static Optional<String> rewrite(StatementSyntax syntax, Column old, Column now, Set<String> unsteady) {
        if (now.identity() && !old.identity()) {
            return Optional.of("AUTO_INCREMENT gives a new number to any row that holds zero or null");
        }
        if (isChar(old) && !isChar(now) && syntax.statement().has(Mode.PAD_CHAR_TO_FULL_LENGTH)) {
            return Optional.of("under PAD_CHAR_TO_FULL_LENGTH, the old values keep their padding");
        }
        if (now.expression() == null) {
            return Optional.empty();
        }
        List<String> words = syntax.words(now.expression());
        boolean same = old.expression() != null && words.equals(syntax.words(old.expression()));
        return same && !unsteady.contains(now.name()) && words.stream().noneMatch(unsteady::contains)
                ? Optional.empty()
                : Optional.of("every value of this generated column is computed again, and may come out differently");
    }

    private static boolean computesAlike(Column old, Column now) {
        MySqlType from = MySqlTypes.parse(old.type());
        MySqlType to = MySqlTypes.parse(now.type());
        return from.equals(to)
                || (from instanceof MySqlType.Int a && to instanceof MySqlType.Int b && a.unsigned() == b.unsigned())
                || (from instanceof MySqlType.Decimal c && to instanceof MySqlType.Decimal d && c.scale() == d.scale())
                || (from instanceof MySqlType.Chars e
                        && to instanceof MySqlType.Chars f
                        && e.characterSet().equals(f.characterSet()));
    }

    private static boolean checksNulls(StatementSyntax syntax, Column column) {
        boolean strict = syntax.statement().has(Mode.STRICT_TRANS_TABLES)
                || syntax.statement().has(Mode.STRICT_ALL_TABLES);
        return strict && !column.identity() && !ColumnDeclaration.isTimestamp(MySqlTypes.parse(column.type()));
    }

    private static boolean isChar(Column column) {
        return MySqlTypes.parse(column.type()) instanceof MySqlType.Chars chars && chars.fixed();
    }
}
