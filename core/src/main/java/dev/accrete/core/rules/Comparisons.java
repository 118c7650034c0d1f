package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import java.util.List;

/** Judges two shapes when no statement tells how one became the other. */
public final class Comparisons {
    private Comparisons() {}

    /** The classifier's findings, with a note on each dropped column that might have been renamed instead. */
    public static List<Finding> classify(TableConfig config, Change change) {
        Shape before = change.before();
        Shape after = change.after();
        List<String> added = before == null || after == null
                ? List.of()
                : after.names().stream()
                        .filter(name -> before.column(name).isEmpty())
                        .toList();
        return Classifier.classify(config, change).stream()
                .map(finding -> finding.rule() != Rule.DROP_COLUMN || added.isEmpty()
                        ? finding
                        : finding.asHold(
                                ", or else renamed to " + String.join(" or ", added)
                                        + ": this diff could be either a rename or a drop and an add",
                                "if it is a drop, " + finding.help() + "\nif it is a rename, "
                                        + config.finding(Rule.RENAME_COLUMN, finding.column(), "")
                                                .help()))
                .toList();
    }
}
