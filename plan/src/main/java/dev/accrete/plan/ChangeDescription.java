package dev.accrete.plan;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.text.Names;
import java.time.Instant;
import java.util.List;

/** The words of the commit, or of the pull request, that carries some schema events. */
record ChangeDescription(TableConfig config, List<SchemaEvent> events) {
    private static final int LONGEST_TITLE = 72;

    private List<Finding> findings(SchemaEvent event) {
        return Classifier.classify(config, event.change());
    }

    String summary() {
        String parts = events.stream()
                .flatMap(event -> findings(event).stream())
                .map(finding -> finding.rule() + (finding.column() == null ? "" : " " + finding.column()))
                .distinct()
                .collect(joining(", "));
        return parts.isEmpty() ? "follow the source" : parts;
    }

    String title() {
        String title = ("Evolve " + config.label() + ": " + summary()).replaceAll("\\p{Cntrl}", " ");
        return title.length() <= LONGEST_TITLE ? title : title.substring(0, LONGEST_TITLE - 3) + "...";
    }

    /** Markdown. All that comes from the database is in indented blocks, where it stays text. */
    String body() {
        StringBuilder body = new StringBuilder();
        Verdict worst = Verdict.NOTHING;
        for (SchemaEvent event : events) {
            List<Finding> findings = findings(event);
            Verdict verdict = Verdict.of(findings);
            worst = verdict.compareTo(worst) > 0 ? verdict : worst;
            if (!findings.isEmpty()) {
                body.append("The source ran, at ")
                        .append(Instant.ofEpochMilli(event.time()))
                        .append(":\n\n")
                        .append(event.statement().indent(4));
                body.append("\nVerdict: ").append(Names.label(verdict)).append("\n\n");
                findings.forEach(finding -> body.append(finding.headline().indent(4)));
                body.append('\n');
            }
        }
        return body.append("What happens: ")
                .append(
                        switch (worst) {
                            case NOTHING -> "the contract becomes the source's table as it is now.";
                            case APPLY ->
                                "both Iceberg tables change in place, and the new code is deployed.\nRows written meanwhile get their new values from the CDC table.";
                            case BACKFILL ->
                                "the new columns are read from the source for the old rows,\nand appear in the base table together with their values.";
                            case PROVE -> "the table carries on once its values are shown to be unchanged.";
                            case HOLD ->
                                "the table takes the change, as a person decided. Its snapshot\nfrom before is tagged.";
                        })
                .append('\n')
                .toString();
    }
}
