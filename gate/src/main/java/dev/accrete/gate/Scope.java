package dev.accrete.gate;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.Approvals;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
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

/**
 * Which tables are checked, and what lets an unsafe change to one pass: a project's approvals, or else waivers in the
 * SQL.
 */
public final class Scope {
    private final @Nullable Map<TableName, TableConfig> onboarded;
    private final Dialect dialect;
    private final Map<TableName, Approvals> approvals = new HashMap<>();

    /** Where a finding is reported, and the waivers that are written there. */
    record Place(String file, int line, Waivers waivers) {}

    private Scope(Dialect dialect, @Nullable Map<TableName, TableConfig> onboarded) {
        this.dialect = dialect;
        this.onboarded = onboarded;
    }

    public static Scope everyTable(Dialect dialect) {
        return new Scope(dialect, null);
    }

    /** The configs must be of one source. */
    public static Scope of(Dialect dialect, List<TableConfig> configs) {
        return new Scope(
                dialect,
                new HashMap<>(configs.stream()
                        .collect(Collectors.toMap(config -> config.id().name(), config -> config))));
    }

    boolean hasProject() {
        return onboarded != null;
    }

    /**
     * The existing tables that are to be checked. Fails if none is the project's, since such a check would pass
     * anything.
     */
    Set<TableName> checkedAmong(Set<TableName> existing) {
        if (onboarded == null) {
            return Set.copyOf(existing);
        }
        Set<TableName> checked =
                existing.stream().filter(onboarded::containsKey).collect(Collectors.toSet());
        if (checked.isEmpty() && !existing.isEmpty() && !onboarded.isEmpty()) {
            throw AccreteException.usage(
                    "none of the project's tables is among those that the SQL makes, such as "
                            + existing.iterator().next(),
                    "name the database that the SQL is for with --default-database");
        }
        return checked;
    }

    TableConfig config(TableName table) {
        TableConfig config = onboarded == null ? null : onboarded.get(table);
        return config != null
                ? config
                : new TableConfig(new TableId("main", table), table.toString(), dialect, Sink.NONE, Sensitive.NONE);
    }

    /** Gives each finding of one change its file and line, and passes those that are approved or waived. */
    List<CheckFinding> judge(TableName table, Change change, List<Finding> findings, Function<Finding, Place> places) {
        Function<Finding, CheckFinding> placed = finding -> {
            Place place = places.apply(finding);
            CheckFinding found = CheckFinding.of(finding, change, place.file, place.line);
            return onboarded == null ? place.waivers.apply(finding.rule(), found) : found;
        };
        TableConfig config = config(table);
        Approvals left = approvals.computeIfAbsent(table, name -> Approvals.of(config.sink(), List.of()));
        if (onboarded != null) {
            onboarded.put(table, config.withSink(config.sink().following(change.renames())));
            approvals.put(table, left.spend(findings));
            return left.check(findings, placed);
        }
        return findings.stream().map(placed).toList();
    }
}
