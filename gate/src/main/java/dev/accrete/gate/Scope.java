package dev.accrete.gate;

import dev.accrete.core.AccreteException;
import dev.accrete.core.rules.Change;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Consent;
import dev.accrete.core.rules.Finding;
import dev.accrete.core.rules.Subject;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which tables count, and what lets an unsafe change to one pass: a project's approvals, or else waivers in the SQL. */
public final class Scope {
    private final @Nullable Map<TableName, Subject> onboarded;
    private final Map<TableName, Consent> consents = new HashMap<>();

    private Scope(@Nullable Map<TableName, Subject> onboarded) {
        this.onboarded = onboarded;
    }

    public static Scope everyTable() {
        return new Scope(null);
    }

    /** The subjects must be of one source. */
    public static Scope of(List<Subject> subjects) {
        return new Scope(new HashMap<>(subjects.stream()
                .collect(Collectors.toMap(subject -> subject.id().name(), subject -> subject))));
    }

    boolean hasProject() {
        return onboarded != null;
    }

    /** Fails if a project's tables are all absent, since a check that sees none of them would pass anything. */
    Set<TableName> among(Set<TableName> existing) {
        if (onboarded == null) {
            return Set.copyOf(existing);
        }
        Set<TableName> counted =
                existing.stream().filter(onboarded::containsKey).collect(Collectors.toSet());
        if (counted.isEmpty() && !existing.isEmpty() && !onboarded.isEmpty()) {
            throw AccreteException.usage(
                    "none of the project's tables is among those that the SQL makes, such as "
                            + existing.iterator().next(),
                    "name the database that the SQL is for with --default-database");
        }
        return counted;
    }

    Subject subject(TableName table) {
        Subject subject = onboarded == null ? null : onboarded.get(table);
        return subject != null
                ? subject
                : new Subject(new TableId("main", table), table.toString(), Dialect.MYSQL, Sink.NONE, Sensitive.NONE);
    }

    /**
     * Places the findings of one change, and lets pass those that a person has accepted.
     *
     * @param line gives a finding's line by its column
     */
    List<CheckFinding> judge(
            TableName table,
            Change change,
            List<Finding> findings,
            String file,
            Function<@Nullable String, Integer> line,
            Waivers waivers) {
        Subject subject = subject(table);
        Consent consent = consents.computeIfAbsent(table, name -> new Consent(subject.sink(), List.of()));
        if (onboarded != null) {
            onboarded.put(table, subject.withSink(subject.sink().following(change.renames())));
            return consent.check(
                    findings, finding -> CheckFinding.of(finding, change, file, line.apply(finding.column())));
        }
        return findings.stream()
                .map(finding -> waivers.apply(
                        finding.rule(), CheckFinding.of(finding, change, file, line.apply(finding.column()))))
                .toList();
    }
}
