package dev.accrete.plan;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.OneCommand;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.state.Hold;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Plans for a base table that has to stop until a person decides. */
final class Holds {
    static final String NEW_SETTINGS = "(new settings)";
    static final String AS_IT_IS = "(the table as it is)";
    private static final String STOPPED_EARLY =
            ". The table has stopped before an earlier change: that one needs a read of"
                    + " the source, which no longer has the rows from before this one";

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
            // A hold that gains findings is still the same hold.
            Hold next = recorded != null
                            && recorded.statement().equals(statement)
                            && recorded.findings().get(0).isLike(findings.get(0))
                    ? new Hold(findings, statement, disproved, recorded.since())
                    : Hold.starting(findings, statement, disproved, facts.now());
            return Plan.aside(facts, new Action.SetHold(next), "holding for " + Finding.rules(findings, ", "));
        }
        Plan rest = Plan.rest(State.HELD, "", findings);
        return IngestPlanner.awaitEvents(facts, State.HELD)
                .map(waiting -> rest.first(waiting.action(), ""))
                .orElse(rest);
    }

    /** For what the lake or the source showed, which no approval can mend, though a policy can. */
    static Plan untilRebuilt(TableFacts facts, Rule rule, String message, String statement) {
        Finding finding = facts.config().rebuildFinding(rule, null, message);
        Function<String, Plan> hold =
                note -> hold(facts, List.of(finding.asHold("", note + finding.help())), statement);
        if (!facts.config().sink().policy().covers(finding)) {
            return hold.apply("");
        }
        Decision.Standing decision = new Decision(facts).standing();
        List<Finding> decided =
                Stream.concat(Stream.of(finding), decision.byPolicy().stream()).toList();
        return decision.open().isEmpty()
                ? PolicyPlanner.rebuild(facts, decided, decision.spent(), hold)
                : hold.apply("");
    }

    /**
     * Holds the table for all that waits for a person, with one command as the way out.
     *
     * @param open each with its statement, and not empty
     * @param failed the findings of a proof that has failed
     * @param note goes before the help
     */
    static Plan untilDecided(TableFacts facts, List<Finding> open, List<Finding> failed, long disproved, String note) {
        OneCommand command = new OneCommand(facts.pendingChanges(), open);
        String statement = requireNonNull(open.get(0).statement());
        boolean stoppedEarly = facts.pending().stream()
                .filter(event -> event.statement().equals(statement))
                .findFirst()
                .filter(event -> event.start().isAfter(facts.watermark().reached()))
                .isPresent();
        List<Finding> shown = open.stream()
                .map(finding -> failed.stream()
                        .filter(proof -> proof.isLike(finding)
                                && (proof.statement() == null
                                        || proof.statement().equals(finding.statement())))
                        .findFirst()
                        .map(proof -> proof.at(requireNonNull(finding.statement())))
                        .orElseGet(() -> finding.saying(aside(finding, stoppedEarly && finding.equals(open.get(0)))))
                        .asHold("", note + command.helpFor(finding)))
                .distinct()
                .toList();
        return hold(facts, shown, statement, disproved);
    }

    /** The findings of a hold that tell what a proof found, as against those that only wait with them. */
    static List<Finding> failedProofs(Hold hold) {
        return hold.findings().stream()
                .filter(finding -> finding.rule().verdict() == Verdict.PROVE
                        && !finding.message().endsWith(STOPPED_EARLY)
                        && !finding.message().endsWith(OneCommand.UNPROVABLE))
                .toList();
    }

    private static String aside(Finding finding, boolean stoppedEarly) {
        if (stoppedEarly) {
            return STOPPED_EARLY;
        }
        return finding.rule().verdict() == Verdict.PROVE ? OneCommand.UNPROVABLE : "";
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
