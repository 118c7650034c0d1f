package dev.accrete.control.table;

import dev.accrete.control.status.State;
import dev.accrete.core.event.Position;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.state.Verified;
import dev.accrete.core.text.Span;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Differences;
import dev.accrete.lake.StagingTable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Compares a base table with a read of the source, both brought to the same mark, so that writes cause no false alarm. */
public final class Verification {
    private final boolean repair;
    private final String purpose = "verify " + UUID.randomUUID();
    private final CompletableFuture<Report> report = new CompletableFuture<>();

    /**
     * What was found.
     *
     * @param differences absent if the table could not be compared, for the reason in {@code skipped}
     */
    public record Report(
            String table,
            @Nullable Differences differences,
            boolean repaired,
            @Nullable String skipped) {}

    public Verification(boolean repair) {
        this.repair = repair;
    }

    public CompletableFuture<Report> report() {
        return report;
    }

    /** Cascades leave no trace in the log, so such a table is repaired on a schedule even if none is set. */
    static Optional<Verification> ifDue(Situation now) {
        boolean cascades = now.log()
                .latest()
                .map(event -> event.change().after())
                .filter(shape -> !shape.cascades().isEmpty())
                .isPresent();
        Span interval = now.project().settings().verifyInterval();
        if (interval == null && !cascades) {
            return Optional.empty();
        }
        Optional<Verified> last = now.base().verified();
        if (last.isEmpty()) {
            // The bootstrap counts as the first.
            now.base()
                    .setVerified(new Verified(
                            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(), 0));
        }
        return last.filter(verified -> Instant.parse(verified.at())
                        .plus(interval == null ? Duration.ofHours(1) : interval.duration())
                        .isBefore(Instant.now()))
                .map(verified -> new Verification(cascades));
    }

    /** The base table must be even with the situation's mark. */
    Step step(Situation now) {
        ProjectTable code = now.table();
        Read read = new Read(now, StagingTable.nameFor(code.id(), "verify"), State.CURRENT);
        Optional<Position> from = read.beginForward(purpose, code);
        if (from.isEmpty()) {
            return Step.again(State.CURRENT, "starting to verify");
        }
        return read.advance(code, "verifying")
                .orElseGet(() -> now.longJob(State.CURRENT, () -> {
                    MergeRequests.Staged staged = read.forward(code, from.get());
                    if (!read.suffices(staged)) {
                        return Step.again(State.CURRENT, "starting to verify");
                    }
                    Differences differences = now.spark()
                            .call(new MergeRequests.Compare(staged, code.base().name(), null));
                    boolean repaired = repair && differences.differing() > 0;
                    if (repaired) {
                        now.base().keepSnapshot();
                        repaired = Rebuild.publish(now, code, staged, now.applied())
                                        .badKey()
                                == null;
                    }
                    now.base()
                            .setVerified(new Verified(
                                    Instant.now()
                                            .truncatedTo(ChronoUnit.SECONDS)
                                            .toString(),
                                    repaired ? 0 : differences.differing()));
                    read.end();
                    if (differences.differing() > 0) {
                        now.say(differences.differing() + " rows differed from the source"
                                + (repaired ? ", and are repaired" : ""));
                    }
                    report.complete(new Report(now.config().label(), differences, repaired, null));
                    return Step.again(State.CURRENT, "");
                }));
    }
}
