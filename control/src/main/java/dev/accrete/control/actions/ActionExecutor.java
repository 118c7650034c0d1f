package dev.accrete.control.actions;

import dev.accrete.control.table.Step;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;

/** Carries out one kind of action. It decides nothing: what it finds out goes back to the planner. */
interface ActionExecutor<A extends Action> {
    Outcome run(A action, Step step);
}
