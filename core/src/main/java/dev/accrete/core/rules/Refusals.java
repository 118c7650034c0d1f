package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.settings.Deletes;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.source.Trait;
import dev.accrete.core.text.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The reasons why a table, as it stands, cannot be copied: it is refused at onboarding and held later. */
public final class Refusals {
    public static final String OWN_PREFIX = "_accrete";

    /** Iceberg's metadata columns, which Spark's MERGE asks for by these names. */
    private static final Set<String> ICEBERG_NAMES = Set.of(
            "_file",
            "_pos",
            "_spec_id",
            "_partition",
            "_deleted",
            "_row_id",
            "_last_updated_sequence_number",
            "__row_operation");

    private Refusals() {}

    public static List<Finding> of(TableConfig config, Shape shape) {
        List<Finding> findings = new ArrayList<>();
        List<String> key = config.key(shape);
        boolean bag = config.isBag(shape);
        List<Finding> unlogged =
                shape.relation() == null ? List.of() : replicaIdentity(config, shape.relation(), key, bag);
        findings.addAll(unlogged);
        String unpinned = shape.isSharded()
                ? "shards cannot be read at one place in their logs"
                : config.dialect().has(Trait.READS_DEBEZIUM)
                        ? "the table cannot be read at one place in Debezium's topics"
                        : "";
        if (bag && !unpinned.isEmpty()) {
            findings.add(config.finding(Rule.NO_KEY, null, unpinned + ", as a table with no key must be")
                    .asHold("", "add a primary key"));
        } else if (key.isEmpty() && !bag && unlogged.isEmpty()) {
            findings.add(config.finding(Rule.NO_KEY, null, "no primary key, and no unique key that cannot be null"));
        }
        for (String name : key) {
            Treatment treatment = config.sink().column(name).treatment();
            if (shape.column(name).isEmpty() || treatment == Treatment.EXCLUDE || treatment == Treatment.NULL) {
                findings.add(config.finding(
                        Rule.NO_KEY, name, "this column of the key is missing, excluded or masked with null"));
            }
        }
        for (String cascade : unpinned.isEmpty() ? List.<String>of() : shape.cascades()) {
            findings.add(config.finding(
                    Rule.FOREIGN_KEY_CASCADE,
                    null,
                    "foreign key " + cascade + " changes rows in a way that the server does not log, and " + unpinned
                            + " to follow that"));
        }
        if (shape.engine() != null) {
            findings.add(config.finding(
                            Rule.UNKNOWN_CHANGE,
                            null,
                            "its storage engine is " + shape.engine()
                                    + ", so its rows can change with nothing in the log")
                    .asHold("", "give it the engine InnoDB, or copy the tables that really have its rows"));
        }
        findings.addAll(conflicts(config, shape));
        findings.addAll(new Arranging(config, shape).refusals());
        findings.addAll(pastRows(config, bag));
        if (shape.key().isEmpty() && (bag || !key.isEmpty())) {
            config.dialect()
                    .profile()
                    .keylessTableRefusal()
                    .ifPresent(reason -> findings.add(
                            config.finding(Rule.NO_KEY, null, reason).asHold("", "add one")));
        }
        Set<String> taken = new HashSet<>();
        for (Column column : shape.columns()) {
            if (!config.sink().excludes(column.name()) && !column.equals(Shards.COLUMN)) {
                findings.addAll(column(config, column, taken));
            }
        }
        findings.removeIf(finding -> finding.rule().isStanding()
                && config.sink().approvals().stream().anyMatch(approval -> approval.covers(finding)));
        return List.copyOf(findings);
    }

    /** A row's past can be told only where no two rows ever share a key. */
    private static List<Finding> pastRows(TableConfig config, boolean bag) {
        boolean history = config.sink().history();
        return (history || config.sink().deletes() == Deletes.KEEP)
                        && (bag || !config.sink().key().isEmpty())
                ? List.of(config.finding(
                        Rule.UNUSABLE_SETTING,
                        null,
                        (history ? "history" : "deletes: keep")
                                + " needs the table's own primary or unique key, and no `key` setting"))
                : List.of();
    }

    static List<Finding> conflicts(TableConfig config, Shape shape) {
        return shape.conflicts().stream()
                .filter(conflict -> conflict.column() == null || !config.sink().excludes(conflict.column()))
                .map(conflict -> config.finding(
                        conflict.column() == null ? Rule.CHANGE_PRIMARY_KEY : Rule.CHANGE_TYPE,
                        conflict.column(),
                        conflict.message()))
                .map(finding ->
                        finding.asHold("", "migrate the shards until they agree. Then " + Remedies.rebuild(config)))
                .toList();
    }

    /** Whether PostgreSQL's log would have all that the copy needs, and the application could still write. */
    private static List<Finding> replicaIdentity(TableConfig config, Relation relation, List<String> key, boolean bag) {
        Rule rule = Rule.UNUSABLE_REPLICA_IDENTITY;
        if (!bag
                && relation.deferrable().stream()
                        .anyMatch(
                                columns -> key.isEmpty() || Set.copyOf(columns).equals(Set.copyOf(key)))) {
            return List.of(config.finding(
                    rule,
                    null,
                    "its key is deferrable, so two rows can have it for a moment and the log cannot tell them apart"));
        }
        if (relation.hasChildren() && config.sink().key().isEmpty()) {
            return List.of(
                    config.finding(Rule.NO_KEY, null, "other tables inherit from it, and no key covers their rows")
                            .asHold(
                                    "",
                                    "onboard those as tables of their own. To copy this one's own rows, as SELECT FROM ONLY gives them, name its key in "
                                            + config.sinkFile() + ":\nkey: "
                                            + (key.isEmpty() ? "[column]" : Json.write(key))));
        }
        Relation.Leaf blocked = relation.leafWithGeneratedIdentity().orElse(null);
        if (blocked != null) {
            return List.of(config.finding(
                            rule,
                            null,
                            "the replica identity of " + blocked.name() + " has the generated column "
                                    + blocked.generated()
                                    + ", so the server would refuse the application's updates while the table is published")
                    .asHold(
                            "",
                            "give it a primary key with no generated column, and run:\nALTER TABLE " + blocked.name()
                                    + " REPLICA IDENTITY DEFAULT;"));
        }
        List<String> partial = relation.leaves().stream()
                .filter(leaf -> bag && !leaf.full())
                .map(leaf -> "\nALTER TABLE " + leaf.name() + " REPLICA IDENTITY FULL;")
                .toList();
        if (!partial.isEmpty()) {
            return List.of(config.finding(
                            rule,
                            null,
                            "with no key, only its old values tell which row has changed, and the log lacks them")
                    .asHold("", "run:" + String.join("", partial)));
        }
        return relation.leaves().stream()
                .filter(leaf -> !leaf.logged() || !(key.isEmpty() || leaf.identifies(key)))
                .limit(1)
                .map(leaf -> leaf.logged()
                        ? config.finding(
                                        rule,
                                        null,
                                        "the replica identity of " + leaf.name() + " does not have the key " + key)
                                .asHold(
                                        "",
                                        "give it that key as its primary key, with REPLICA IDENTITY DEFAULT, or run:\nALTER TABLE "
                                                + leaf.name() + " REPLICA IDENTITY FULL;")
                        : config.finding(
                                        rule,
                                        null,
                                        leaf.name() + " is unlogged or foreign, so its changes are not in the WAL")
                                .asHold("", "ALTER TABLE " + leaf.name() + " SET LOGGED;"))
                .toList();
    }

    private static List<Finding> column(TableConfig config, Column column, Set<String> taken) {
        List<Finding> findings = new ArrayList<>();
        String name = config.sink().lakeName(column.name());
        String folded = name.toLowerCase(Locale.ROOT);
        if (ICEBERG_NAMES.contains(folded) || folded.startsWith(OWN_PREFIX)) {
            findings.add(config.finding(
                    Rule.RESERVED_NAME, column.name(), "Iceberg or Accrete keeps the name " + name + " for itself"));
        } else if (!taken.add(folded)) {
            findings.add(config.finding(
                    Rule.RESERVED_NAME, column.name(), "another column has the name " + name + " in the lake"));
        }
        if (config.dialect().types().lakeType(column.type()).isEmpty()) {
            findings.add(
                    config.finding(Rule.UNKNOWN_CHANGE, column.name(), "Accrete cannot copy the type " + column.type())
                            .asHold("", "exclude the column in " + config.sinkFile()));
        }
        if (config.sensitive().matches(column)
                && config.sink().column(column.name()).mask() == null) {
            findings.add(config.finding(
                    Rule.SENSITIVE_COLUMN, column.name(), "the project's policy marks this column as sensitive"));
        }
        return findings;
    }
}
