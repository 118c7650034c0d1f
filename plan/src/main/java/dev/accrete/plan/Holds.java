package dev.accrete.plan;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.state.Hold;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;
import java.util.Optional;

/** Plans for a base table that has to stop until a person decides. */
final class Holds {
    static final String NEW_SETTINGS = "(new settings)";
    static final String AS_IT_IS = "(the table as it is)";

    private Holds() {}

    /** Those findings that hold a table without any proof being tried. */
    static List<Finding> among(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.rule().verdict() == Verdict.HOLD)
                .toList();
    }

    static Plan hold(TableFacts facts, List<Finding> findings, String statement) {
        return hold(facts, findings, statement, 0);
    }

    /** A held table's events go on to the CDC table, and it rests only when they are there. */
    private static Plan hold(TableFacts facts, List<Finding> findings, String statement, long disproved) {
        Hold recorded = facts.base().hold();
        if (recorded == null
                || !recorded.findings().equals(findings)
                || !recorded.statement().equals(statement)) {
            return Plan.aside(
                    facts,
                    new Action.SetHold(Hold.starting(findings, statement, disproved, facts.now())),
                    "holding for " + Finding.rules(findings, ", "));
        }
        Plan rest = Plan.rest(State.HELD, "", findings);
        return IngestPlanner.awaitEvents(facts, State.HELD)
                .map(waiting -> rest.first(waiting.action(), ""))
                .orElse(rest);
    }

    /** For what the lake or the source showed, which no approval can mend. */
    static Plan untilRebuilt(TableFacts facts, Rule rule, String message, String statement) {
        return hold(facts, List.of(facts.config().rebuildFinding(rule, null, message)), statement);
    }

    /** Values did change: a person's approval rebuilds the table, and until then it is held. */
    static Plan afterFailedProof(TableFacts facts, SchemaEvent barrier, String statement, List<Finding> failed) {
        return facts.approvals().unapproved(facts.toApprove(barrier, failed)).isEmpty()
                ? RebuildPlanner.ifApproved(facts)
                : hold(facts, failed, statement, barrier.number());
    }

    /** Why this very write was refused, if it has been tried. */
    static Optional<String> rejection(TableFacts facts, Action write) {
        return facts.cache()
                .find(Result.KeyRejected.class)
                .filter(rejected -> rejected.write().equals(write))
                .map(Result.KeyRejected::why);
    }

    /** The write, or a hold if it has found that the key cannot tell the rows apart. */
    static Plan unlessKeyRejected(TableFacts facts, Plan write) {
        TableConfig config = facts.config();
        String help = "mend those rows in the source, or `convert: string` the column or name another key in "
                + config.sinkFile() + "; then " + Remedies.rebuild(config);
        return rejection(facts, write.action())
                .map(why -> hold(
                        facts,
                        List.of(config.finding(Rule.NO_KEY, null, why).asHold("", help)),
                        "(rows that the key cannot tell apart)"))
                .orElse(write);
    }
}
