package dev.accrete.control.project;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Lookalikes;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Follow;
import java.util.List;
import java.util.stream.Stream;

/** What the check says of a table that a migration creates. It says nothing where no pattern reaches the source. */
public record NewTableForecast(Project project, String source, Dialect dialect) {
    private static final String RULE = "new-table";

    public List<CheckFinding> of(TableName table, Shape shape) {
        Follow follow = project.settings().follow();
        if (!follow.reaches(source)) {
            return List.of();
        }
        TableConfig config = project.config(new TableId(source, table), dialect);
        String label = config.label();
        if (!follow.wanted(source).test(table)) {
            return List.of(CheckFinding.ofNewTable(
                    RULE,
                    Verdict.APPLY,
                    label,
                    null,
                    "a new table, which the project does not follow",
                    "onboard it, if it is wanted in the lake",
                    "It will not be copied."));
        }
        Lookalikes lookalikes = new Lookalikes(project.hiddenColumns(source), List.of());
        List<Finding> refusals = Stream.concat(
                        Refusals.of(config, shape).stream(), lookalikes.refusals(config, shape).stream())
                .toList();
        if (refusals.isEmpty()) {
            return List.of(CheckFinding.ofNewTable(
                    RULE,
                    Verdict.APPLY,
                    label,
                    null,
                    "a new table, which the project follows",
                    "nothing to do",
                    "It will be onboarded by itself, as the lake table "
                            + config.sink().lakeTable(table) + "."));
        }
        return refusals.stream()
                .map(refusal -> CheckFinding.ofNewTable(
                        refusal.rule().toString(),
                        Verdict.PROVE,
                        label,
                        refusal.column(),
                        refusal.message(),
                        refusal.help(),
                        "This new table will be refused, and the others will go on."))
                .toList();
    }
}
