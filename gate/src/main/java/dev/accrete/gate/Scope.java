package dev.accrete.gate;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.ChangeSeries;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which tables are checked, and what lets an unsafe change to one pass: a project's approvals, or else waivers in the
 * SQL.
 */
public final class Scope {
    private final @Nullable Map<TableName, TableConfig> onboarded;
    private final Dialect dialect;
    private final BiFunction<TableName, Shape, List<CheckFinding>> newTable;

    /** Where a finding is reported, and the waivers that are written there. */
    record Place(String file, int line, Waivers waivers) {}

    /** One change, and where each of its findings is to be reported. */
    record Step(Change change, Function<Finding, Place> places) {}

    private Scope(
            Dialect dialect,
            @Nullable Map<TableName, TableConfig> onboarded,
            BiFunction<TableName, Shape, List<CheckFinding>> newTable) {
        this.newTable = newTable;
        this.dialect = dialect;
        this.onboarded = onboarded;
    }

    public static Scope everyTable(Dialect dialect) {
        return new Scope(dialect, null, (table, shape) -> List.of());
    }

    /** The configs must be of one source. */
    public static Scope of(Dialect dialect, List<TableConfig> configs) {
        return new Scope(
                dialect,
                configs.stream().collect(Collectors.toMap(config -> config.id().name(), config -> config)),
                (table, shape) -> List.of());
    }

    /** The same for a project that follows new tables. {@code forecast} says what such a table will get. */
    public Scope following(BiFunction<TableName, Shape, List<CheckFinding>> forecast) {
        return new Scope(dialect, onboarded, forecast);
    }

    /** The findings of a table that the change creates there. */
    List<CheckFinding> judgeNew(TableName table, Shape shape, String file, int line) {
        return onboarded == null || onboarded.containsKey(table)
                ? List.of()
                : newTable.apply(table, shape).stream()
                        .map(finding -> finding.at(file, line))
                        .toList();
    }

    boolean isOnboarded(TableName table) {
        return onboarded != null && onboarded.containsKey(table);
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

    /** The findings of each of a table's changes, which are deployed together. */
    List<List<CheckFinding>> judge(TableName table, List<Step> steps) {
        ChangeSeries series =
                new ChangeSeries(config(table), steps.stream().map(Step::change).toList(), 0);
        return judge(
                series,
                IntStream.range(0, steps.size()).mapToObj(series::findings).toList(),
                steps);
    }

    /** The same for a table's only change, whose findings are known. */
    List<CheckFinding> judge(TableName table, Change change, List<Finding> findings, Function<Finding, Place> places) {
        return judge(
                        new ChangeSeries(config(table), List.of(change), 0),
                        List.of(findings),
                        List.of(new Step(change, places)))
                .get(0);
    }

    /** Gives each finding its file and line, and passes those that are approved or waived. */
    private List<List<CheckFinding>> judge(ChangeSeries series, List<List<Finding>> findings, List<Step> steps) {
        Forecast forecast = new Forecast(series, findings, hasProject());
        List<List<CheckFinding>> judged = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            judged.add(forecast.approvalsBefore(i)
                    .check(forecast.findings(i), series.config().sink().policy(), finding -> {
                        Place place = step.places.apply(finding);
                        CheckFinding found = CheckFinding.of(finding, step.change, place.file, place.line);
                        return hasProject() ? found : place.waivers.apply(finding.rule(), found);
                    }));
        }
        return judged;
    }
}
