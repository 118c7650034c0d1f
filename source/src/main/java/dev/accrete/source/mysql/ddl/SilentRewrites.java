package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.source.mysql.Expression;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a statement does to the values of the columns that it keeps, beyond what their types tell. */
final class SilentRewrites {
    private final LoggedStatement statement;
    private final Shape before;
    private final Shape after;
    private final Set<String> redefined;
    private final boolean mayCopy;

    /** Strict mode does not apply to OPTIMIZE and REPAIR, which copy a table under old_alter_table. */
    private final boolean isMaintenance;

    /** Each kept column as it was, by its new name. */
    private final Map<String, Column> earlier = new HashMap<>();

    private SilentRewrites(StatementSyntax syntax, Change change, Set<String> redefined) {
        statement = syntax.statement();
        before = requireNonNull(change.before());
        after = requireNonNull(change.after());
        this.redefined = redefined;
        mayCopy = syntax.mayCopyTable();
        isMaintenance = syntax.words().contains("OPTIMIZE") || syntax.words().contains("REPAIR");
        before.columns().stream()
                .filter(old -> change.effect(Kind.COLUMN_DROPPED, old.name()).isEmpty())
                .forEach(old -> earlier.put(change.renames().getOrDefault(old.name(), old.name()), old));
    }

    /**
     * @param change between shapes that have all of their columns
     * @param redefined the columns that the statement declares again, by their old names. Even one whose type stays may get another collation or display width
     */
    static List<Effect> of(StatementSyntax syntax, Change change, Set<String> redefined) {
        SilentRewrites rewrites = new SilentRewrites(syntax, change, redefined);
        List<Effect> effects = new ArrayList<>();
        for (Column now : rewrites.after.columns()) {
            Column old = rewrites.earlier.get(now.name());
            if (old != null) {
                rewrites.rewrite(old, now)
                        .map(why -> new Effect(Kind.VALUES_CHANGED, old.name(), why))
                        .or(() -> rewrites.doubt(old, now))
                        .ifPresent(effects::add);
                if (old.nullable() && !now.nullable() && rewrites.checksNulls(now)) {
                    effects.add(new Effect(Kind.NULLS_CHECKED, old.name(), ""));
                }
            }
        }
        return effects;
    }

    /** Why the statement is one that gives the column other values. */
    private Optional<String> rewrite(Column old, Column now) {
        if (now.identity() && !old.identity()) {
            return Optional.of("AUTO_INCREMENT gives a new number to any row that holds zero or null");
        }
        if (isChar(old) && !isChar(now) && statement.has(Mode.PAD_CHAR_TO_FULL_LENGTH)) {
            return Optional.of("under PAD_CHAR_TO_FULL_LENGTH, the old values keep their padding");
        }
        return now.expression() == null
                        || (old.expression() != null
                                && new Expression(before, old).operands().equals(new Expression(after, now).operands()))
                ? Optional.empty()
                : Optional.of("the column has a new expression, which gives every row its value");
    }

    /** Present where only the data can tell whether the column kept its values. */
    private Optional<Effect> doubt(Column old, Column now) {
        if (now.expression() != null && mayComeOutDifferently(old, now)) {
            return Optional.of(new Effect(
                    Kind.TABLE_REWRITTEN,
                    old.name(),
                    "the generated column " + now.name()
                            + " may have been computed again, with other definitions or session settings"));
        }
        if (!mayCopy || now.virtual() || !(MySqlTypes.parse(old.type()) instanceof MySqlType.Temporal time)) {
            return Optional.empty();
        }
        // A copy takes every date through the session, also those of columns that the statement does not name.
        return switch (time.clock()) {
            case TIME -> Optional.empty();
            case DATE, DATETIME ->
                isStrict() && !isMaintenance ? Optional.empty() : Optional.of(Effect.invalidDatesZeroed(old.name()));
            case TIMESTAMP ->
                mayMoveTimestamps(old, now)
                        ? Optional.of(new Effect(
                                Kind.TABLE_REWRITTEN,
                                old.name(),
                                now.name()
                                        + " may have gone through the session's local time, which moves a value in the hour"
                                        + " that repeats when summer time ends"))
                        : Optional.empty();
        };
    }

    /** The log names the session's zone only if the statement used it, as any copy of a TIMESTAMP does. */
    private boolean mayMoveTimestamps(Column old, Column now) {
        String zone = statement.timeZone();
        return zone == null ? !old.type().equals(now.type()) : !zone.matches("(?i)[-+]\\d\\d?:\\d\\d|(Etc/)?UTC");
    }

    private boolean mayComeOutDifferently(Column old, Column now) {
        Expression expression = new Expression(after, now);
        boolean steady = expression.isSteady() && new Expression(before, old).isSteady();
        return !old.type().equals(now.type())
                || !expression.isSpelledAs(new Expression(before, old))
                || (!steady && (redefined.contains(old.name()) || (mayCopy && !now.virtual())))
                || expression.inputs().stream().anyMatch(input -> mayGiveOtherInput(input, steady));
    }

    private boolean mayGiveOtherInput(Column now, boolean toSteady) {
        Column old = earlier.get(now.name());
        return old == null
                || !computesAlike(old, now)
                || (!toSteady && redefined.contains(old.name()))
                || (old.nullable() && !now.nullable() && !checksNulls(now))
                || rewrite(old, now).isPresent()
                || doubt(old, now).isPresent();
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

    private boolean checksNulls(Column column) {
        return isStrict() && !column.identity() && !Expression.isTimestamp(column);
    }

    private boolean isStrict() {
        return statement.has(Mode.STRICT_TRANS_TABLES) || statement.has(Mode.STRICT_ALL_TABLES);
    }

    private static boolean isChar(Column column) {
        return MySqlTypes.parse(column.type()) instanceof MySqlType.Chars chars && chars.fixed();
    }
}
