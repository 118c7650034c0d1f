package dev.accrete.cli;

import dev.accrete.core.AccreteException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The options that `approve` and `reonboard` share. */
final class DecisionOptions {
    @Option(
            names = "--reason",
            required = true,
            paramLabel = "TEXT",
            description = "Why; it goes into the commit and the audit trail.")
    String reason = "";

    @Option(names = "--dry-run", description = "Show what would follow, and change nothing.")
    boolean dryRun;

    String reason() {
        return checked(reason);
    }

    /** Refuses an empty reason, and the "..." of a help line that was pasted unchanged. */
    static String checked(String reason) {
        if (reason.isBlank() || reason.equals("...")) {
            throw AccreteException.usage(
                    "the reason is empty", "give --reason a few words, for whoever reads the audit trail");
        }
        return reason;
    }

    static String now() {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    }

    /** Makes the commit, unless this is a dry run. */
    void commit(Supplier<Optional<String>> decision) {
        Terminal.progress(
                dryRun
                        ? "A dry run: nothing was changed."
                        : "Committed "
                                + decision.get()
                                        .map(commit -> commit.substring(0, 7))
                                        .orElse("nothing new")
                                + ". It takes effect at the next `accrete sync`, or at once under `accrete run`.");
    }
}
