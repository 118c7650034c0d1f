package dev.accrete.control.log;

import dev.accrete.plan.Plan;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs each action with its table, its reason and how long it took. */
public final class ActionLog {
    private static final Logger LOG = LoggerFactory.getLogger(ActionLog.class);

    private ActionLog() {}

    /** An action that only waits comes several times a second, so it is logged at the level for debugging. */
    public static void done(String table, Plan plan, Outcome outcome, Duration took) {
        Outcome.Next next = outcome.next();
        boolean worked = next == Outcome.Next.RELOAD
                || (next == Outcome.Next.AGAIN && !(plan.action() instanceof Action.AwaitTurn));
        log(worked ? Level.INFO : Level.DEBUG, table, plan, "done", took, null);
    }

    /** The plan is absent if the step failed as it looked at the table. */
    public static void failed(String table, @Nullable Plan plan, Throwable cause, Duration took) {
        log(Level.ERROR, table, plan, "failed", took, cause);
    }

    public static void interrupted(String table, @Nullable Plan plan, String why, Duration took) {
        log(Level.DEBUG, table, plan, why, took, null);
    }

    private static void log(
            Level level, String table, @Nullable Plan plan, String outcome, Duration took, @Nullable Throwable cause) {
        String action = plan == null ? "Observe" : plan.action().getClass().getSimpleName();
        String reason = plan == null
                ? "looking at the table"
                : plan.reason().isEmpty() ? plan.state().toString() : plan.reason();
        LOG.atLevel(level)
                .addKeyValue("table", table)
                .addKeyValue("action", action)
                .addKeyValue("reason", reason)
                .addKeyValue("outcome", outcome)
                .addKeyValue("millis", took.toMillis())
                .setCause(cause)
                .log("{}: {} ({}): {} after {} ms", table, action, reason, outcome, took.toMillis());
    }
}
