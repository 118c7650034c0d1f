package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.state.Verified;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Where a base table is known not to equal its source, though it goes on merging. */
public final class RowFindings {
    private RowFindings() {}

    /** {@code lost} is how many values are stored as null. */
    public static List<Finding> of(TableConfig config, Optional<Verified> verified, long lost) {
        List<Finding> findings = new ArrayList<>();
        verified.filter(last -> last.differing() > 0)
                .ifPresent(last -> findings.add(finding(
                        config,
                        Rule.ROWS_DIFFER,
                        "error",
                        "rows that differed from the source at " + last.at() + ": " + last.differing())));
        if (lost > 0) {
            findings.add(finding(
                    config,
                    Rule.UNREPRESENTABLE_VALUE,
                    "warning",
                    "values that Iceberg cannot hold, and that are stored as null: " + lost));
        }
        return findings;
    }

    private static Finding finding(TableConfig config, Rule rule, String severity, String message) {
        return new Finding(rule, severity, config.label(), null, message, Remedies.of(config, rule, null));
    }
}
