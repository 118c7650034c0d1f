package dev.accrete.plan.facts;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Approvals;
import dev.accrete.core.rules.ChangeSeries;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.ShardApprovals;
import dev.accrete.core.rules.SinkEdits;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Arrangement;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.state.AppliedState;
import dev.accrete.plan.action.ReadKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one table at one moment: what git wants, what the journal says, and what the lake and Flink have.
 *
 * @param maskKeyId which key the project hashes masked values with; empty if it has none
 * @param mark how far the journal reaches
 * @param lake absent until capture follows the table and both of its Iceberg tables exist
 * @param reported the table's status so far
 */
public record TableFacts(
        Instant now,
        Settings settings,
        ProjectTable table,
        String maskKeyId,
        JournalEntry.Mark mark,
        Journal.TableLog log,
        @Nullable LakeFacts lake,
        Deployment deployment,
        Requests requests,
        Activity reported,
        TableCache cache) {

    public TableConfig config() {
        return table.config();
    }

    public BaseFacts base() {
        return requireNonNull(lake).base();
    }

    public CdcFacts cdc() {
        return requireNonNull(lake).cdc();
    }

    public Optional<ReadFacts> read(ReadKind kind) {
        return Optional.ofNullable(requireNonNull(lake).reads().get(kind));
    }

    public AppliedState applied() {
        return base().applied();
    }

    public boolean isBootstrapped() {
        return base().watermark() != null;
    }

    public Watermark watermark() {
        return requireNonNull(base().watermark());
    }

    /** The watermark of a table that has all that the journal knows of. */
    public Watermark endOfLog() {
        return new Watermark(mark.position(), log.nextNumber() - 1, mark.time(), null);
    }

    /** The schema events that the base table has not passed. */
    public List<SchemaEvent> pending() {
        return log.events().stream()
                .filter(event -> !isBootstrapped() || !watermark().hasPassed(event))
                .toList();
    }

    /** The event that gives the shape at the watermark. Empty if the journal does not reach back that far. */
    public Optional<SchemaEvent> passed() {
        return log.events().stream()
                .filter(event -> isBootstrapped() && watermark().hasPassed(event))
                .reduce((earlier, later) -> later);
    }

    /** The schema events that the audit trail lacks. */
    public List<SchemaEvent> unaudited() {
        return log.events().stream()
                .filter(event -> lake == null || !lake.audited().watermark().hasPassed(event))
                .toList();
    }

    public List<Finding> classify(SchemaEvent event) {
        return Classifier.classify(config(), event.change());
    }

    /** Whether a merge may go past the event with no more than new code. A rename moves settings, even an excluded column's. */
    public boolean flows(SchemaEvent event) {
        return isProven(event)
                || (Verdict.of(classify(event)).flows()
                        && event.change().renames().isEmpty());
    }

    /** Whether the base table has yet to pass an event that a proof has cleared. */
    public boolean isProven(SchemaEvent event) {
        Watermark proven = applied().proven();
        return proven != null && proven.hasPassed(event) && !watermark().hasPassed(event);
    }

    /** Where foreign keys may have changed the table's rows with no event, unless a person has accepted that. */
    public List<Position> cascades() {
        return config().ignoresCascades()
                ? List.of()
                : requireNonNullElse(log.tail().cascades(), List.of());
    }

    public boolean hasCascadeAfter(Position position) {
        return cascades().stream().anyMatch(cascade -> cascade.isAfter(position));
    }

    /** Whether the code's reads must be made in one snapshot, since the log cannot bring those of many moments to one. */
    public boolean needsPinnedRead(ProjectTable code) {
        return code.isBag() || !cascades().isEmpty();
    }

    /** Whether the log has each row as an update or a delete found it. A table with no key has to have that. */
    public boolean logsOldRows() {
        return config().dialect().logsOldRows() || table.isBag();
    }

    /** The pending changes. A table that does not follow its log, as before its first load, has none. */
    public ChangeSeries pendingChanges() {
        List<Change> changes = isBootstrapped() && applied().following() == AppliedState.Following.YES
                ? pending().stream().map(SchemaEvent::change).toList()
                : List.of();
        // The contract and the settings are committed before the base table changes, and so can be ahead of it.
        int followed = table.contract().equals(applied().contract()) ? 0 : changes.size();
        while (followed > 0
                && !table.contract().describes(changes.get(followed - 1).after())) {
            followed--;
        }
        return new ChangeSeries(config(), changes, followed);
    }

    /** The approvals that the base table has not used up. */
    public Approvals approvals() {
        return Approvals.of(config().sink(), applied().usedApprovals());
    }

    /** These findings of an event, but for those that repeat what a person has approved for another shard. */
    public List<Finding> toApprove(SchemaEvent event, List<Finding> findings) {
        List<Finding> repeated = ShardApprovals.approvedElsewhere(config(), event, findings, log.events());
        return findings.stream().filter(finding -> !repeated.contains(finding)).toList();
    }

    /** How capture has to publish the table's rows for this code. */
    public Layout layout(ProjectTable code) {
        return code.capture().layout(code.contract().shape(), Map.of(), maskKeyId);
    }

    /** Whether the rows after this event were published as the code needs them: no column hidden or masked otherwise. */
    public boolean publishedFor(ProjectTable code, SchemaEvent event) {
        Shape shape = event.change().after();
        Layout wanted = layout(code);
        Layout used = event.layout();
        return shape != null
                && used.key().equals(wanted.key())
                && code.base().copied().stream()
                        .map(column -> requireNonNull(column.source()))
                        .filter(shape.names()::contains)
                        .allMatch(column -> used.treatment(column) == wanted.treatment(column)
                                && (used.treatment(column) != Treatment.HASH
                                        || used.maskKeyId().equals(wanted.maskKeyId())));
    }

    /** What this code would do to the values that the base table has. {@code renames} are the source's. */
    public List<Finding> editsBy(ProjectTable code, Map<String, String> renames) {
        List<Finding> edits = new ArrayList<>(
                SinkEdits.between(config(), applied().contract(), applied().definition(), code.base(), renames));
        String keyId = layout(code).maskKeyId();
        passed().map(event -> event.layout().maskKeyId())
                .filter(old -> !old.isEmpty() && !keyId.isEmpty() && !old.equals(keyId))
                .ifPresent(old -> edits.add(config().finding(
                                Rule.CHANGE_TYPE,
                                null,
                                "the mask-key is not the one that the stored hashes were made with")));
        return edits;
    }

    /** Iceberg cannot drop a column by which some of a table's files are partitioned or sorted, so that takes a rebuild. */
    public boolean dropsArrangedColumn(ProjectTable code, Map<String, String> renames) {
        TableDefinition stored = applied().definition();
        Arrangement arrangement = stored.arrangement();
        Map<LakeColumn, LakeColumn> successors = stored.successors(code.base(), renames);
        return stored.withKept().stream()
                .filter(old -> !successors.containsKey(old) && !code.base().keeps(old))
                .anyMatch(old -> base().misplacedFiles()
                        || (arrangement != null && arrangement.columns().contains(old.name())));
    }
}
