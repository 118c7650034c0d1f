package dev.accrete.plan;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Approvals;
import dev.accrete.core.rules.ChangeSeries;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.OneCommand;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.settings.Treatment;
import dev.accrete.plan.facts.TableFacts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a person has to approve before the base table can take all that has arrived: changes of the source and of the settings. */
final class Decision {
    private final TableFacts facts;
    private final List<SchemaEvent> pending;
    private final ChangeSeries series;

    /**
     * @param open the findings that have no approval, each with its statement
     * @param byPolicy those that the policy decides, in the same form
     * @param spent the approvals that the others have
     */
    record Standing(List<Finding> open, List<Finding> byPolicy, List<Approval> spent) {}

    Decision(TableFacts facts) {
        this.facts = facts;
        pending = facts.pending();
        series = facts.pendingChanges();
    }

    Standing standing() {
        // A merge meets new settings before any statement, so they get the first pick of the approvals.
        List<Finding> edits = editedSettings();
        List<Finding> openEdits = facts.approvals().unapproved(edits);
        Approvals approvals = facts.approvals().spend(edits);
        List<Finding> open = new ArrayList<>();
        List<Finding> byPolicy = new ArrayList<>();
        for (int i = 0; i < series.changes().size() && open.size() <= 2 * OneCommand.MOST_APPROVALS; i++) {
            String statement = pending.get(i).statement();
            List<Finding> needed = needed(i);
            approvals
                    .unapproved(needed)
                    .forEach(finding -> (isDecided(finding) ? byPolicy : open).add(finding.at(statement)));
            approvals = approvals.spend(answered(i));
        }
        // What the table has stopped at comes first.
        boolean atStatement = pending.stream()
                .anyMatch(event -> !facts.flows(event) && facts.watermark().standsBefore(event));
        open.addAll(
                atStatement ? open.size() : 0,
                openEdits.stream().map(edit -> edit.at(Holds.NEW_SETTINGS)).toList());
        return new Standing(open, byPolicy, approvals.spent());
    }

    /** Whether the event, which is the next to need an approval, holds the table with no proof being tried. */
    boolean holdsAt(SchemaEvent event) {
        return !Holds.among(facts.approvals().unapproved(needed(pending.indexOf(event)))).stream()
                .allMatch(this::isDecided);
    }

    /** A bag of rows cannot keep a column, since nothing tells which row a value belongs to. */
    private boolean isDecided(Finding finding) {
        Policy policy = facts.config().sink().policy();
        return policy.covers(finding)
                && !(finding.rule() == Rule.DROP_COLUMN
                        && policy.of(Rule.DROP_COLUMN) == Policy.Stance.KEEP
                        && facts.table().isBag());
    }

    /** The approvals that are used up when the base table passes these events, which are the next to need any. */
    List<Approval> spentBy(List<SchemaEvent> events) {
        Approvals approvals = facts.approvals();
        for (SchemaEvent event : events) {
            approvals = approvals.spend(answered(pending.indexOf(event)));
        }
        return approvals.spent();
    }

    private List<Finding> needed(int index) {
        SchemaEvent event = pending.get(index);
        return facts.isProven(event)
                ? List.of()
                : facts.toApprove(event, ValueLoss.atStake(event.change(), series.findings(index)));
    }

    /** An approval that was given for a NOT NULL is used up even if the server checked, unless a later change needs it. */
    private List<Finding> answered(int index) {
        List<Finding> needed = needed(index);
        Stream<Finding> checked = series.findings(index).stream()
                .filter(finding -> finding.rule() == Rule.TIGHTEN_NULL && !facts.isProven(pending.get(index)))
                .filter(finding -> IntStream.range(index, pending.size())
                        .allMatch(later -> needed(later).stream().noneMatch(other -> other.rule() == finding.rule())));
        return Stream.concat(needed.stream(), checked).toList();
    }

    /** What the code for the source's latest shape would do to the base table, beyond what the source's own changes explain. */
    private List<Finding> editedSettings() {
        SchemaEvent latest = facts.log().latest().orElseThrow();
        Shape shape = latest.change().after();
        if (shape == null) {
            return List.of();
        }
        ProjectTable code = RebuildPlanner.codeFor(facts, latest, shape);
        if (!Refusals.of(code.config(), shape).isEmpty()) {
            return List.of();
        }
        List<Finding> edits;
        try {
            edits = facts.editsBy(code, judgedRenames());
        } catch (AccreteException settingsDoNotFit) {
            // The table is held for the change first. The error comes again when the change is applied.
            return List.of();
        }
        return edits.stream().filter(edit -> !isExplained(edit, shape)).toList();
    }

    /** A rename from or to an excluded name has no finding. If the base table has such a column, it counts as dropped. */
    private Map<String, String> judgedRenames() {
        Map<String, String> renames =
                new HashMap<>(series.renames(0, series.changes().size()));
        renames.keySet()
                .removeIf(column -> IntStream.range(0, series.changes().size())
                        .noneMatch(i -> series.findings(i).stream()
                                .anyMatch(finding ->
                                        finding.rule() == Rule.RENAME_COLUMN && column.equals(finding.column()))));
        return renames;
    }

    private boolean isExplained(Finding edit, Shape end) {
        String column = requireNonNullElse(edit.column(), "");
        for (int i = 0; i < series.changes().size(); i++) {
            Change change = series.changes().get(i);
            Map<String, String> renames = series.renames(0, i);
            // Where statements are missing, all that is known of them is how the table differs.
            Change known = change.before() == null || change.after() == null
                    ? new Change(facts.applied().contract().shape(), end.essence(), List.of())
                    : change;
            String name = known.equals(change) ? renames.getOrDefault(column, column) : column;
            if (ValueLoss.atStake(known, Classifier.classify(series.configBefore(i), known)).stream()
                    // A mask that has gone from the settings must not pass along with a change that no person has seen.
                    .filter(finding -> !(isDecided(finding) && liftsMask(edit)))
                    .anyMatch(finding -> explains(finding, edit, name, change.part() != null))) {
                return true;
            }
        }
        return false;
    }

    private boolean liftsMask(Finding edit) {
        String column = requireNonNullElse(edit.column(), "");
        int end = series.changes().size();
        Treatment wanted = series.configBefore(end)
                .sink()
                .column(series.renames(0, end).getOrDefault(column, column))
                .treatment();
        return edit.rule() == Rule.CHANGE_TYPE
                && facts.applied()
                        .definition()
                        .copyOf(column)
                        .filter(stored -> wanted.showsMoreThan(Treatment.of(stored)))
                        .isPresent();
    }

    /** {@code name} is the one that the edit's column had at the change. A shard's rename takes the old column away in the end. */
    private static boolean explains(Finding change, Finding edit, String name, boolean onShard) {
        boolean sameColumn = Objects.equals(change.column(), name);
        return switch (edit.rule()) {
            case CHANGE_PRIMARY_KEY -> change.rule() == Rule.CHANGE_PRIMARY_KEY;
            case DROP_COLUMN ->
                sameColumn
                        && (change.rule() == Rule.DROP_COLUMN
                                || change.rule() == Rule.REPLACE_COLUMN
                                || (onShard && change.rule() == Rule.RENAME_COLUMN));
            default -> sameColumn && (onShard || change.rule() != Rule.RENAME_COLUMN);
        };
    }
}
