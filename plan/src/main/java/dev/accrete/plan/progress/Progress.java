package dev.accrete.plan.progress;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.schema.TableName;
import dev.accrete.plan.Plan;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableCache;
import dev.accrete.plan.facts.TableFacts;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's steps have got to. The thread that runs a step makes the next one of these, and all others only read it.
 *
 * @param pinned the journal that the table is working through; it is kept until that is done, or a busy table would never catch up
 * @param seen what the last step looked at
 * @param reached the last view in which the table had come as far as it could
 */
public record Progress(
        Activity activity,
        TableCache cache,
        @Nullable Journal pinned,
        View seen,
        View reached,
        Timing timing,
        Failures failures) {

    /**
     * When the next step comes.
     *
     * @param waits how many steps in a row have ended in a wait
     * @param busySince when the table last woke from a rest
     */
    public record Timing(Outcome.Next next, Instant wakeAt, int waits, Instant busySince) {}

    public static Progress start(Activity reported, Instant now) {
        return new Progress(
                reported,
                TableCache.EMPTY,
                null,
                View.NONE,
                View.NONE,
                new Timing(Outcome.Next.AGAIN, now, 0, now),
                Failures.NONE);
    }

    public boolean isResting() {
        return timing.next == Outcome.Next.REST;
    }

    /** Whether it is time for a step. New rows alone do not wake a table before its merge is due. */
    public boolean isDue(View present, Requests requests, Instant now) {
        return !timing.wakeAt.isAfter(now)
                || present.revision() != seen.revision()
                || requests.hasTurn()
                || (isResting()
                        && (seen.serial() < requests.goal()
                                || present.events() != seen.events()
                                || requests.verify() != null
                                || requests.upkeeps() > 0));
    }

    /** The journal for the next step. A table that has been in line for a while looks at new rows meanwhile. */
    public Journal journal(Journal newest, Requests requests) {
        return pinned == null || (timing.next == Outcome.Next.TURN && !requests.hasTurn()) ? newest : pinned;
    }

    /** While the plan is carried out. A failed table stays so until it has got past the cause. */
    public Progress planned(View view, TableFacts facts, Plan plan) {
        return new Progress(
                failures.count() > 0 && activity.state() == State.FAILED ? activity : plan.status(facts),
                facts.cache().noticing(facts.unaudited(), facts.now()),
                pinned,
                view,
                // A rest counts only once it is taken, so that whoever waited for it finds the table at rest.
                plan.settled() && !(plan.action() instanceof Action.Rest) ? view : reached,
                new Timing(Outcome.Next.AGAIN, facts.now(), timing.waits, isResting() ? facts.now() : timing.busySince),
                failures);
    }

    /** With what a long job says of its progress. */
    public Progress doing(String detail) {
        Activity doing = new Activity(activity.state(), detail, activity.findings(), activity.error(), activity.asOf());
        return new Progress(doing, cache, pinned, seen, reached, timing, failures);
    }

    /** Once the plan's action has succeeded, with this journal. */
    public Progress acted(TableFacts facts, Plan plan, Journal journal, Outcome outcome, Pace pace) {
        Action action = plan.action();
        boolean rests = outcome.next() == Outcome.Next.REST;
        boolean wantsNewerLog = action instanceof Action.AwaitCapture
                || action instanceof Action.Unmask
                || action instanceof Action.ReadRanges
                || action instanceof Action.AwaitReadEnd;
        Failures left = failures.after(action, outcome.next(), seen.revision());
        return new Progress(
                left.count() > 0
                        ? activity
                        : plan.settledIf(plan.settled() || rests).status(facts),
                cache.after(action, outcome.result()),
                rests || wantsNewerLog ? null : journal,
                seen,
                rests ? seen : reached,
                timing(outcome.next(), pace),
                left);
    }

    /** When an engine that the step needs is starting. That is no failure of the table's. */
    public Progress postponed(View view, Pace pace) {
        return new Progress(activity, cache, pinned, view, reached, timing(Outcome.Next.WAIT, pace), failures);
    }

    /**
     * Once a step has failed.
     *
     * @param action absent if the step did not get as far as a plan
     * @param goal the mark that a `sync` waits for, which a failed table counts as having reached
     */
    public Progress failed(View view, @Nullable Action action, AccreteException failure, long goal, Instant now) {
        Failures more = failures.oneMore(action, view.revision());
        Instant retry = now.plus(more.backoff());
        if (!more.showAsFailed(failure)) {
            return new Progress(
                    activity,
                    cache,
                    null,
                    view,
                    reached,
                    new Timing(Outcome.Next.WAIT, retry, 0, timing.busySince),
                    more);
        }
        View given = new View(view.revision(), Math.max(view.serial(), goal), view.position(), view.events());
        return new Progress(
                new Activity(State.FAILED, "", List.of(), Activity.Failure.of(failure), activity.asOf()),
                cache,
                null,
                given,
                given,
                new Timing(Outcome.Next.REST, retry, 0, timing.busySince),
                more);
    }

    private Timing timing(Outcome.Next next, Pace pace) {
        int waits = next == Outcome.Next.WAIT ? timing.waits + 1 : 0;
        return new Timing(next, pace.wakeAt(next, waits, timing.busySince), waits, timing.busySince);
    }

    /** Whether the table has come as far as it can with this mark and this revision of its files. */
    public boolean hasReached(long serial, long revision) {
        return reached.serial() >= serial && reached.revision() == revision;
    }

    /** The table's status. A current table that nothing has happened to is as fresh as the newest mark, at no cost. */
    public Activity activity(Journal newest, TableName table) {
        Journal.TableLog log = newest.table(table);
        JournalEntry.Mark mark = newest.mark();
        return mark != null
                        && isResting()
                        && activity.state() == State.CURRENT
                        && !log.tail().hasChangeAfter(seen.position())
                        && log.nextNumber() == seen.events()
                ? new Activity(activity.state(), activity.detail(), activity.findings(), null, mark.time())
                : activity;
    }
}
