package dev.accrete.control.table;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.plan.facts.Requests;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commands that wait for one table. Any thread adds to them, and the one that runs the table's step answers them. */
public final class PendingCommands {
    private final AtomicLong goal = new AtomicLong();
    private final Queue<Verification> verifications = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Void>> upkeeps = new ConcurrentLinkedQueue<>();

    private volatile Requests.@Nullable Moment moment;
    private volatile @Nullable CompletableFuture<Journal> limit;

    /** Runs once the table has left the project. */
    private volatile Runnable ifGone = () -> {};

    private record Verification(Requests.Verify request, CompletableFuture<VerifyReport> report) {}

    /** Capture has published up to this mark. If it is {@code urgent}, or the first, the table follows before its merge is due. */
    public void caughtUp(long serial, boolean urgent) {
        goal.updateAndGet(old -> urgent || old == 0 ? Math.max(old, serial) : old);
    }

    public void reached(Requests.Moment latest) {
        moment = latest;
    }

    /** Keeps the table from going past a journal, which the caller supplies at once. Null lifts that. */
    public void limitTo(@Nullable CompletableFuture<Journal> journal) {
        limit = journal;
    }

    /** The journal that the table may follow. {@code newest} must have been read before this is called. */
    public Journal within(Journal newest) {
        CompletableFuture<Journal> journal = limit;
        return journal == null ? newest : journal.join();
    }

    public CompletableFuture<VerifyReport> verify(boolean repair) {
        Verification asked =
                new Verification(new Requests.Verify(UUID.randomUUID().toString(), repair), new CompletableFuture<>());
        verifications.add(asked);
        ifGone.run();
        return asked.report;
    }

    /** Completes when the table has had its upkeep. */
    public CompletableFuture<Void> maintain() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        upkeeps.add(done);
        ifGone.run();
        return done;
    }

    /** {@code patient} says whether the table would still wait for capture's first catch-up. */
    public Requests asRequests(boolean hasTurn, boolean patient) {
        Verification first = verifications.peek();
        return new Requests(
                goal.get(),
                first == null ? null : first.request,
                upkeeps.size(),
                hasTurn,
                patient && goal.get() == 0,
                moment);
    }

    /** A scheduled verification has no one waiting for it. */
    public void verified(String request, VerifyReport report) {
        Verification first = verifications.peek();
        if (first != null && first.request.id().equals(request)) {
            verifications.remove().report.complete(report);
        }
    }

    public void maintained(int requests) {
        Stream.generate(upkeeps::remove).limit(requests).forEach(done -> done.complete(null));
    }

    public void skipVerifications(String table, String why) {
        Stream.generate(verifications::poll)
                .takeWhile(Objects::nonNull)
                .forEach(skipped -> skipped.report.complete(new VerifyReport(table, null, false, why)));
    }

    /** Answers every command, and any that comes later, for a table that has left the project. */
    public void close(String table) {
        ifGone = () -> abandon(table, AccreteException.usage("it was offboarded", "onboard it again first"));
        ifGone.run();
    }

    /** Answers every command with the table's failure. */
    public void abandon(String table, AccreteException why) {
        skipVerifications(table, why.getMessage());
        Stream.generate(upkeeps::poll)
                .takeWhile(Objects::nonNull)
                .forEach(asked -> asked.completeExceptionally(why.about(table)));
    }
}
