package dev.accrete.core.finding;

import java.util.Collection;
import java.util.Comparator;

/** What the pipeline does about a change, from the mildest to the gravest. */
public enum Verdict {
    NOTHING,
    APPLY,
    BACKFILL,
    PROVE,
    HOLD;

    /** A statement gets the worst verdict of its parts. */
    public static Verdict of(Collection<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.rule().verdict())
                .max(Comparator.naturalOrder())
                .orElse(NOTHING);
    }

    /** Whether a merge may pass such a change with no backfill, proof or approval. */
    public boolean flows() {
        return compareTo(APPLY) <= 0;
    }

    public String severity() {
        return switch (this) {
            case NOTHING, APPLY, BACKFILL -> "info";
            case PROVE -> "warning";
            case HOLD -> "error";
        };
    }
}
