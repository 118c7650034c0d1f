package dev.accrete.cli;

import dev.accrete.core.AccreteException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that `approve` and `reonboard` share. */
final class DecisionOptions {
    @Option(
            names = "--reason",
            paramLabel = "TEXT",
            description = "Why; it goes into the commit and the audit trail. Without it, a terminal asks.")
    @Nullable
    String reason;

    @Option(names = "--dry-run", description = "Show what would follow, and change nothing.")
    boolean dryRun;

    String reason() {
        if (reason == null) {
            reason = dryRun
                    ? "a dry run"
                    : Terminal.ask("Reason: ")
                            .orElseThrow(() -> AccreteException.usage(
                                    "a decision needs a reason",
                                    "add --reason with a few words, for whoever reads the audit trail"));
        }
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
