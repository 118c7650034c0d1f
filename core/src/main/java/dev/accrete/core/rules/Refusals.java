package dev.accrete.core.rules;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Treatment;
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

    public static List<Finding> of(Subject subject, Shape shape) {
        List<Finding> findings = new ArrayList<>();
        List<String> key = subject.key(shape);
        List<Finding> unlogged = shape.relation() == null ? List.of() : relation(subject, shape.relation(), key);
        findings.addAll(unlogged);
        if (key.isEmpty() && unlogged.isEmpty()) {
            findings.add(subject.finding(Rule.NO_KEY, null, "no primary key, and no unique key that cannot be null"));
        }
        for (String name : key) {
            Treatment treatment = subject.sink().column(name).treatment();
            if (shape.column(name).isEmpty() || treatment == Treatment.EXCLUDE || treatment == Treatment.NULL) {
                findings.add(subject.finding(
                        Rule.NO_KEY, name, "this column of the key is missing, excluded or masked with null"));
            }
        }
        for (String cascade : shape.cascades()) {
            findings.add(subject.finding(
                    Rule.FOREIGN_KEY_CASCADE,
                    null,
                    "foreign key " + cascade + " changes rows in a way that the server does not log"));
        }
        findings.addAll(conflicts(subject, shape));
        if (subject.dialect() == Dialect.TIDB && shape.key().isEmpty() && !key.isEmpty()) {
            findings.add(subject.finding(
                            Rule.NO_KEY,
                            null,
                            "TiCDC leaves out a table with no primary key and no unique key that cannot be null")
                    .asHold("", "add one"));
        }
        Set<String> taken = new HashSet<>();
        for (Column column : shape.columns()) {
            if (!subject.sink().excludes(column.name()) && !column.equals(Shards.COLUMN)) {
                findings.addAll(column(subject, column, taken));
            }
        }
        findings.removeIf(finding -> finding.rule().isStanding()
                && subject.sink().approvals().stream().anyMatch(approval -> approval.covers(finding)));
        return List.copyOf(findings);
    }

    static List<Finding> conflicts(Subject subject, Shape shape) {
        return shape.conflicts().stream()
                .filter(conflict -> conflict.column() == null || !subject.sink().excludes(conflict.column()))
                .map(conflict -> subject.finding(
                        conflict.column() == null ? Rule.CHANGE_PRIMARY_KEY : Rule.CHANGE_TYPE,
                        conflict.column(),
                        conflict.message()))
                .map(finding ->
                        finding.asHold("", "migrate the shards until they agree. Then " + WayOut.rebuild(subject)))
                .toList();
    }

    /** Whether PostgreSQL's log would have all that the copy needs, and the application could still write. */
    private static List<Finding> relation(Subject subject, Relation relation, List<String> key) {
        Rule rule = Rule.UNUSABLE_REPLICA_IDENTITY;
        if (relation.deferrable().stream()
                .anyMatch(columns -> key.isEmpty() || Set.copyOf(columns).equals(Set.copyOf(key)))) {
            return List.of(subject.finding(
                    rule,
                    null,
                    "its key is deferrable, so two rows can have it for a moment and the log cannot tell them apart"));
        }
        if (relation.hasChildren() && subject.sink().key().isEmpty()) {
            return List.of(
                    subject.finding(Rule.NO_KEY, null, "other tables inherit from it, and no key covers their rows")
                            .asHold(
                                    "",
                                    "onboard those as tables of their own. To copy this one's own rows, as SELECT FROM ONLY gives them, name its key in "
                                            + subject.sinkFile() + ":\nkey: "
                                            + (key.isEmpty() ? "[column]" : Json.write(key))));
        }
        return relation.leaves().stream()
                .filter(leaf -> !leaf.logged() || !(key.isEmpty() || leaf.identifies(key)))
                .limit(1)
                .map(leaf -> leaf.logged()
                        ? subject.finding(
                                        rule,
                                        null,
                                        "the replica identity of " + leaf.name() + " does not have the key " + key)
                                .asHold(
                                        "",
                                        "give it that key as its primary key, with REPLICA IDENTITY DEFAULT, or run:\nALTER TABLE "
                                                + leaf.name() + " REPLICA IDENTITY FULL;")
                        : subject.finding(
                                        rule,
                                        null,
                                        leaf.name() + " is unlogged or foreign, so its changes are not in the WAL")
                                .asHold("", "ALTER TABLE " + leaf.name() + " SET LOGGED;"))
                .toList();
    }

    private static List<Finding> column(Subject subject, Column column, Set<String> taken) {
        List<Finding> findings = new ArrayList<>();
        String name = subject.sink().lakeName(column.name());
        String folded = name.toLowerCase(Locale.ROOT);
        if (ICEBERG_NAMES.contains(folded) || folded.startsWith(OWN_PREFIX)) {
            findings.add(subject.finding(
                    Rule.RESERVED_NAME, column.name(), "Iceberg or Accrete keeps the name " + name + " for itself"));
        } else if (!taken.add(folded)) {
            findings.add(subject.finding(
                    Rule.RESERVED_NAME, column.name(), "another column has the name " + name + " in the lake"));
        }
        if (subject.dialect().types().lakeType(column.type()).isEmpty()) {
            findings.add(
                    subject.finding(Rule.UNKNOWN_CHANGE, column.name(), "Accrete cannot copy the type " + column.type())
                            .asHold("", "exclude the column in " + subject.sinkFile()));
        }
        if (subject.sensitive().matches(column)
                && subject.sink().column(column.name()).mask() == null) {
            findings.add(subject.finding(
                    Rule.SENSITIVE_COLUMN, column.name(), "the project's policy marks this column as sensitive"));
        }
        return findings;
    }
}
