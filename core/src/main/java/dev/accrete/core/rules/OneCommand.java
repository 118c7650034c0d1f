package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import java.util.List;

/** Gives the findings that wait for a person one command as their help, which decides them all. */
public final class OneCommand {
    /** Past this many changes the command is `reonboard`, since nobody would read so long a list. */
    public static final int MOST_APPROVALS = 40;

    /** Ends the message of a finding that a proof would settle, if the change came alone. */
    public static final String UNPROVABLE =
            ". Whether any value changed cannot be checked apart from the other changes";

    private final ChangeSeries series;
    private final String help;
    private final boolean several;

    /** {@code open} has a finding once for each change that it is about, in their order. */
    public OneCommand(ChangeSeries series, List<Finding> open) {
        this.series = series;
        List<Finding> covered = open.stream().filter(this::covers).toList();
        List<String> approvals = covered.stream()
                .map(finding -> Remedies.words(finding.rule(), finding.column()))
                .toList();
        boolean rebuilds = covered.size() > MOST_APPROVALS || covered.stream().anyMatch(this::needsReonboarding);
        several = rebuilds || covered.size() > 1;
        help = rebuilds
                ? Remedies.rebuild(series.config())
                : "accept all " + covered.size() + " changes; with --dry-run, it says what each will do to the lake:\n"
                        + Remedies.approve(series.config(), approvals);
    }

    public String helpFor(Finding finding) {
        // The help for a table that is gone has the same command, and offboarding beside it.
        return several && covers(finding) && finding.rule() != Rule.DROP_TABLE && finding.rule() != Rule.RENAME_TABLE
                ? help
                : finding.help();
    }

    /**
     * No command can mend a table that cannot be copied as it stands. And no command that is pasted for other changes
     * may copy a sensitive column in clear.
     */
    private boolean covers(Finding finding) {
        return finding.rule() != Rule.SENSITIVE_COLUMN
                && (finding.rule() == Rule.FOREIGN_KEY_CASCADE || !series.isRefusedAtEnd(finding));
    }

    private boolean needsReonboarding(Finding finding) {
        return switch (finding.rule()) {
            case INCOMPLETE_LOG, UNKNOWN_CHANGE, DROP_TABLE, RENAME_TABLE -> true;
            // The cascade has gone again, but rows may have changed while it was there.
            case FOREIGN_KEY_CASCADE -> !series.isRefusedAtEnd(finding);
            default -> !finding.rule().canBeApproved();
        };
    }
}
