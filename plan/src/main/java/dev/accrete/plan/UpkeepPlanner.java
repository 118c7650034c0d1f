package dev.accrete.plan;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Upkeep;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.LakeFacts;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.util.Optional;

/** Plans a table's upkeep. It runs between the table's merges, so the two never meet. */
public final class UpkeepPlanner {
    /** How many times as often a fragmented table gets it: every five minutes, if the interval is a day. */
    private static final int FRAGMENTED_FACTOR = 288;

    /** After this many commits to its base table, a table is looked at for small files and surplus snapshots. */
    private static final int COMMITS_TO_TIDY = 8;

    private UpkeepPlanner() {}

    public static Upkeep settings(Settings settings, ProjectTable table) {
        return settings.upkeep().erasingWithin(table.config().sink().eraseWithin());
    }

    /** Upkeep if it is asked for or due, and else the rest. */
    static Plan beforeRest(TableFacts facts, Plan rest) {
        if (rest.state() != State.HELD && isUntidy(facts)) {
            return rest.first(new Action.Tidy(settings(facts.settings(), facts.table())), rest.reason());
        }
        if (facts.requests().upkeeps() == 0 && !isDue(facts)) {
            return rest;
        }
        return facts.requests().upkeeps() > 0 || facts.requests().hasTurn()
                ? rest.first(maintain(facts), "compacting")
                : rest.first(new Action.QueueForUpkeep(), rest.reason());
    }

    /** A table that is woken for its upkeep does that first. If it looked at new rows, it would wait for them and lose its turn. */
    static Optional<Plan> onItsTurn(TableFacts facts) {
        return facts.cache().inLineForUpkeep() && facts.requests().hasTurn() && isDue(facts)
                ? Optional.of(Plan.aside(facts, maintain(facts), "compacting"))
                : Optional.empty();
    }

    /** After a start the count is taken from the last multiple, so that thousands of tables are not all looked at at once. */
    private static boolean isUntidy(TableFacts facts) {
        long commits = facts.base().commits();
        long tidied = facts.cache()
                .find(Result.Tidied.class)
                .map(Result.Tidied::commits)
                .orElse(Math.max(0, commits - 1) / COMMITS_TO_TIDY * COMMITS_TO_TIDY);
        // A backlog can leave many files at once, and Spark should not be started for those that tidying can join.
        boolean fragmented = requireNonNull(facts.lake()).files() == LakeFacts.Files.FRAGMENTED;
        return facts.isBootstrapped() && commits - tidied >= (fragmented ? 1 : COMMITS_TO_TIDY);
    }

    /** Where upkeep cannot help, as while a table is held, the clock keeps it from being tried after every step. */
    private static boolean isDue(TableFacts facts) {
        LakeFacts.Files files = requireNonNull(facts.lake()).files();
        Duration interval = settings(facts.settings(), facts.table()).interval().duration();
        return facts.isBootstrapped()
                && files != LakeFacts.Files.BARE
                && hasPassed(
                        facts, files == LakeFacts.Files.FRAGMENTED ? interval.dividedBy(FRAGMENTED_FACTOR) : interval);
    }

    /** Upkeep that is only due for the table's many files may leave the large ones alone, unless they have rows to erase. */
    private static Action maintain(TableFacts facts) {
        Upkeep upkeep = settings(facts.settings(), facts.table());
        int asked = facts.requests().upkeeps();
        boolean thorough = asked > 0
                || upkeep.eraseWithin() != null
                || hasPassed(facts, upkeep.interval().duration());
        return new Action.Maintain(upkeep, thorough, asked);
    }

    private static boolean hasPassed(TableFacts facts, Duration sinceLast) {
        return facts.base().maintainedAt().plus(sinceLast).isBefore(facts.now());
    }
}
