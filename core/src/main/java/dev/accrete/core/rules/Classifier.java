package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.ColumnSettings;
import dev.accrete.core.source.Trait;
import dev.accrete.core.types.TypeChange;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Names each part of a change by its rule. No findings means that there is nothing to do. */
public final class Classifier {
    private static final Set<Rule> REBUILDING = EnumSet.of(
            Rule.NARROW_TYPE, Rule.CHANGE_TYPE, Rule.CHANGE_PRIMARY_KEY, Rule.REPLACE_COLUMN, Rule.REMOVE_ROWS);

    private final TableConfig config;
    private final Change change;
    private final List<Finding> findings = new ArrayList<>();

    private Classifier(TableConfig config, Change change) {
        this.config = config;
        this.change = change;
    }

    public static List<Finding> classify(TableConfig config, Change change) {
        if (change.part() != null) {
            return ofShard(config, change, change.part());
        }
        Classifier classifier = new Classifier(config, change);
        change.effects().forEach(classifier::tableEffect);
        classifier.doubts();
        Shape before = change.before();
        Shape after = change.after();
        if (before != null && after != null) {
            classifier.columns(before, after);
            classifier.key(before, after);
            classifier.newRefusals(before, after);
        } else if (Verdict.of(classifier.findings) != Verdict.HOLD) {
            classifier.add(
                    Rule.UNKNOWN_CHANGE,
                    null,
                    after == null
                            ? "Accrete does not know which columns the table has after this statement"
                            : "the table was created again, or capture was not following it, so the lake may lack some of its changes");
        }
        // If the table must be rebuilt anyway, there is no point in proving that its values are unchanged.
        if (classifier.findings.stream().anyMatch(finding -> REBUILDING.contains(finding.rule()))) {
            classifier.findings.removeIf(finding -> finding.rule() == Rule.REWRITE_VALUES);
        }
        return List.copyOf(classifier.findings);
    }

    /** A shard's change is judged as a table's would be, and then by whether the shards still fit one table. */
    private static List<Finding> ofShard(TableConfig config, Change change, Change.Part part) {
        List<Finding> findings = new ArrayList<>(classify(config, part.change()).stream()
                .map(finding -> finding.saying(" (on the shard " + part.shard() + ")"))
                .toList());
        Shape before = change.before();
        if (before != null && change.after() != null) {
            Refusals.conflicts(config, change.after()).stream()
                    .filter(conflict -> before.conflicts().stream()
                            .noneMatch(old -> Objects.equals(old.column(), conflict.column())))
                    .filter(conflict -> findings.stream()
                            .noneMatch(own -> own.rule().verdict() == Verdict.HOLD
                                    && Objects.equals(own.column(), conflict.column())))
                    .forEach(findings::add);
        }
        return List.copyOf(findings);
    }

    private void tableEffect(Effect effect) {
        switch (effect.kind()) {
            case TABLE_EMPTIED, ROWS_REMOVED ->
                add(
                        Rule.REMOVE_ROWS,
                        null,
                        effect.detail() + " removes or brings in rows, and the log does not say which");
            case TABLE_DROPPED -> add(Rule.DROP_TABLE, null, "the table was dropped");
            case TABLE_RENAMED -> add(Rule.RENAME_TABLE, null, "the table was renamed to " + effect.detail());
            case TABLE_SWAPPED -> add(Rule.SWAP_TABLE, null, effect.detail() + " was renamed into the table's place");
            case LOG_INCOMPLETE -> add(Rule.INCOMPLETE_LOG, null, effect.detail());
            case UNKNOWN -> add(Rule.UNKNOWN_CHANGE, null, effect.detail());
            case TABLE_REWRITTEN,
                    COLUMN_RENAMED,
                    COLUMN_DROPPED,
                    COLUMN_FILLED,
                    VALUES_CHANGED,
                    NULLS_CHECKED,
                    WITH_ROWS -> {}
        }
    }

    /** One comparison with the source settles every doubt about values, so they make one finding. */
    private void doubts() {
        List<String> reasons = change.effects().stream()
                .filter(effect ->
                        effect.kind() == Kind.TABLE_REWRITTEN && !config.sink().excludes(effect.column()))
                .filter(effect ->
                        !effect.equals(Effect.invalidDatesZeroed(effect.column())) || keepsText(effect.column()))
                .map(Effect::detail)
                .toList();
        if (!reasons.isEmpty()) {
            add(Rule.REWRITE_VALUES, null, String.join("; ", reasons));
        }
    }

    /** A date that is no real day is null in the lake, unless the column is copied or hashed as text. */
    private boolean keepsText(String column) {
        ColumnSettings settings = config.sink().column(column);
        return settings.convert() != null || settings.type() != null || settings.mask() == ColumnSettings.Mask.HASH;
    }

    private void columns(Shape before, Shape after) {
        Map<String, String> renames = change.renames();
        Set<String> accountedFor = new HashSet<>();
        List<String> kept = new ArrayList<>();
        for (Column old : before.columns()) {
            String name = renames.getOrDefault(old.name(), old.name());
            boolean dropped = change.effect(Kind.COLUMN_DROPPED, old.name()).isPresent();
            Optional<Column> now = after.column(name).filter(column -> !(dropped && renames.containsValue(name)));
            now.ifPresent(column -> accountedFor.add(name));
            // An exclusion follows its column through a rename, so sink.yaml has it under one name or the other.
            if (config.sink().excludes(old.name()) || config.sink().excludes(name)) {
                continue;
            }
            if (now.isEmpty()) {
                add(
                        Rule.DROP_COLUMN,
                        old.name(),
                        !dropped && after.omitted().contains(name)
                                ? "the column cannot be copied any more: " + Omissions.reason(after)
                                : "the column was dropped, and its values with it");
            } else if (dropped) {
                add(
                        Rule.REPLACE_COLUMN,
                        old.name(),
                        "the column was dropped and added again, which discards its values");
            } else {
                kept.add(name);
                keptColumn(old, now.get());
            }
        }
        after.columns().stream()
                .filter(column ->
                        !accountedFor.contains(column.name()) && !config.sink().excludes(column.name()))
                .forEach(this::addedColumn);
        // A contract does not list the columns that are left out, so it cannot tell that one is new.
        after.omitted().stream()
                .filter(name -> !before.equals(before.essence()))
                .filter(name ->
                        before.column(name).isEmpty() && !before.omitted().contains(name))
                .forEach(name -> findings.add(Omissions.warning(config, after, name)));
        if (!kept.equals(
                after.names().stream().filter(Set.copyOf(kept)::contains).toList())) {
            add(Rule.MOVE_COLUMN, null, "the columns have a new order");
        }
    }

    private void keptColumn(Column before, Column after) {
        String name = before.name();
        if (!name.equals(after.name())) {
            add(
                    Rule.RENAME_COLUMN,
                    name,
                    "the column was renamed to " + after.name() + ", which breaks the lake's readers");
        }
        String types = spelled(before.type()) + " to " + spelled(after.type());
        TypeChange type = config.dialect().types().compare(before.type(), after.type());
        Optional<Effect> rewritten = change.effect(Kind.VALUES_CHANGED, name);
        if (type == TypeChange.NARROW) {
            add(Rule.NARROW_TYPE, name, types + " can cut or round stored values");
        } else if (type == TypeChange.OTHER) {
            add(
                    Rule.CHANGE_TYPE,
                    name,
                    types + " changes stored values, or their Iceberg type in a way that needs a rewrite");
        } else if (rewritten.isPresent()) {
            add(Rule.CHANGE_TYPE, name, rewritten.get().detail());
        } else if (type == TypeChange.WIDEN) {
            add(Rule.WIDEN_TYPE, name, types + " keeps every value");
        }
        if (before.nullable() && !after.nullable() && config.dialect().has(Trait.REPLACES_NULLS)) {
            add(
                    Rule.TIGHTEN_NULL,
                    name,
                    "outside strict mode, NOT NULL replaces each null with a zero value, which the log does not show");
        } else if (!before.nullable() && after.nullable()) {
            add(Rule.RELAX_NULL, name, "the column may now be null");
        }
    }

    private void addedColumn(Column column) {
        // The log does not show what a swapped-in table's new columns hold, so they count as filled.
        boolean filled = !column.nullable()
                || column.expression() != null
                || change.has(Kind.TABLE_SWAPPED)
                || change.effect(Kind.COLUMN_FILLED, column.name()).isPresent();
        add(
                filled ? Rule.ADD_FILLED_COLUMN : Rule.ADD_COLUMN,
                column.name(),
                "a new " + spelled(column.type()) + " column, "
                        + (filled ? "with a value in every old row" : "null in old rows"));
    }

    private void key(Shape before, Shape after) {
        Map<String, String> renames = change.renames();
        List<String> old = before.key().stream()
                .map(name -> renames.getOrDefault(name, name))
                .toList();
        // A key that sink.yaml names stays the lake's key, as long as the source's old key is still unique.
        boolean pinned = !config.sink().key().isEmpty()
                && (old.isEmpty()
                        || config.isBag(after)
                        || after.usableKeys().stream()
                                .anyMatch(key -> key.columns().equals(old)));
        if (!pinned && !old.equals(after.key())) {
            add(Rule.CHANGE_PRIMARY_KEY, null, "the key changed from " + before.key() + " to " + after.key());
        }
    }

    private void newRefusals(Shape before, Shape after) {
        List<Finding> old = Refusals.of(config, before);
        TableConfig renamed = config.withSink(config.sink().following(change.renames()));
        Refusals.of(renamed, after).stream()
                .filter(refusal -> !old.contains(refusal))
                .forEach(findings::add);
    }

    private void add(Rule rule, @Nullable String column, String message) {
        findings.add(config.finding(rule, column, message));
    }

    /** Spells a type for a message: its name in capitals, and any ENUM or SET labels as they are. */
    private static String spelled(String type) {
        int labels = type.indexOf('\'');
        return labels < 0
                ? type.toUpperCase(Locale.ROOT)
                : type.substring(0, labels).toUpperCase(Locale.ROOT) + type.substring(labels);
    }
}
