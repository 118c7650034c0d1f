package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.text.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps a table that no person has looked at from bringing in what another table masks or excludes. It may be that table
 * under a new name, or a copy of it.
 *
 * @param hidden each column that a sink.yaml of the source masks or excludes, in any letter case, with that file
 * @param missing the copied tables with such columns that the source no longer has under their names, and was not seen to drop
 */
public record Lookalikes(Map<String, String> hidden, List<TableConfig> missing) {
    public List<Finding> refusals(TableConfig config, Shape shape) {
        List<Finding> findings = new ArrayList<>();
        for (String column : shape.names()) {
            Optional.ofNullable(hidden.get(column))
                    .map(file -> config.finding(
                            Rule.SENSITIVE_COLUMN, column, file + " masks or excludes a column of this name"))
                    .filter(finding -> config.sink().hidden().stream().noneMatch(column::equalsIgnoreCase)
                            && config.sink().approvals().stream().noneMatch(approval -> approval.covers(finding)))
                    .ifPresent(findings::add);
        }
        String help = "mask or exclude in " + config.sinkFile() + " what has to be, and then:\naccrete onboard "
                + Names.shell(config.label());
        missing.forEach(other -> findings.add(config.finding(
                        Rule.SENSITIVE_COLUMN,
                        null,
                        "it may be " + other.label() + " under a new name, and that masks or excludes columns")
                .asHold("", help)));
        if (config.sink().formerly() != null) {
            config.sink().hidden().stream()
                    .filter(column -> shape.find(column).isEmpty())
                    .forEach(column -> findings.add(config.finding(
                                    Rule.SENSITIVE_COLUMN, column, "this masked or excluded column may have a new name")
                            .asHold("", help)));
        }
        return findings;
    }
}
