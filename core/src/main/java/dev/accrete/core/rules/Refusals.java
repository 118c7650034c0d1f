package dev.accrete.core.rules;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Treatment;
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
        if (key.isEmpty()) {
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
        Set<String> taken = new HashSet<>();
        for (Column column : shape.columns()) {
            if (!subject.sink().excludes(column.name())) {
                findings.addAll(column(subject, column, taken));
            }
        }
        findings.removeIf(finding -> finding.rule().isStanding()
                && subject.sink().approvals().stream().anyMatch(approval -> approval.covers(finding)));
        return List.copyOf(findings);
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
