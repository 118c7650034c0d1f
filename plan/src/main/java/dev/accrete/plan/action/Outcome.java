package dev.accrete.plan.action;

import org.jspecify.annotations.Nullable;

/** How an action ended: when the table's next step comes, and what was found out. */
public record Outcome(Next next, @Nullable Result result) {
    public static final Outcome DONE = new Outcome(Next.AGAIN, null);
    public static final Outcome WAITING = new Outcome(Next.WAIT, null);
    public static final Outcome IN_LINE = new Outcome(Next.TURN, null);
    public static final Outcome RESTING = new Outcome(Next.REST, null);

    public enum Next {
        AGAIN,
        /** In a moment. */
        WAIT,
        /** When it is the table's turn for a long job. */
        TURN,
        /** When the project's files, which the action has changed, have been read again. */
        RELOAD,
        /** When something changes for the table, or its next merge is due. */
        REST
    }

    public static Outcome found(Result result) {
        return new Outcome(Next.AGAIN, result);
    }
}
