package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Shape;

/** The words for a column that the lake leaves out. */
public final class Omissions {
    private Omissions() {}

    public static String reason(Shape shape) {
        return shape.skipped().isEmpty()
                ? "it is a generated column, which the log does not have"
                : "it is a virtual column whose value depends on each session's time zone";
    }

    static Finding warning(TableConfig config, Shape shape, String column) {
        Finding found =
                config.finding(Rule.OMIT_COLUMN, column, "the lake leaves the new column out: " + reason(shape));
        return new Finding(
                found.rule(), Verdict.PROVE.severity(), found.table(), column, found.message(), found.help());
    }
}
