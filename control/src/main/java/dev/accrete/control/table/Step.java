package dev.accrete.control.table;

import dev.accrete.control.status.State;
import dev.accrete.core.finding.Finding;
import java.util.List;

/** How one short piece of work on a table ended. Nothing blocks a worker to wait: the table is looked at again. */
record Step(State state, String detail, List<Finding> findings, Next next) {
    enum Next {
        AGAIN,
        WAIT,
        /** The table is in line for a long job. */
        TURN,
        /** The project's files were changed, and must be read again first. */
        RELOAD,
        /** There is nothing more to do for the part of the log that was looked at. */
        REST
    }

    static Step again(State state, String detail) {
        return new Step(state, detail, List.of(), Next.AGAIN);
    }

    static Step waiting(State state, String detail) {
        return new Step(state, detail, List.of(), Next.WAIT);
    }

    static Step rest(State state, String detail, List<Finding> findings) {
        return new Step(state, detail, findings, Next.REST);
    }
}
