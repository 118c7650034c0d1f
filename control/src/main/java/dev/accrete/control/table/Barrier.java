package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.status.State;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Consent;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.Hold;
import dev.accrete.engine.MergeRequests;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A schema event that does not simply flow, with the base table standing just before it. */
final class Barrier {
    private final Situation now;
    private final SchemaEvent event;
    private final Change change;
    private final List<Finding> findings;

    Barrier(Situation now, SchemaEvent event) {
        this.now = now;
        this.event = event;
        change = event.change();
        findings = now.classify(event);
    }

    static List<Finding> holds(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.rule().verdict() == Verdict.HOLD)
                .toList();
    }

    Step step() {
        Consent consent = now.consent();
        List<Finding> open = now.withheld(consent, event, findings);
        if (!holds(open).isEmpty()) {
            return now.hold(holds(open), event.statement());
        }
        boolean swapped = change.replacesRows();
        boolean needsRead =
                swapped || findings.stream().anyMatch(finding -> finding.rule().verdict() == Verdict.BACKFILL);
        boolean discards = !holds(findings).isEmpty() || !change.renames().isEmpty();
        if (!holds(findings).stream().allMatch(this::appliesInPlace)
                || (discards
                        && (needsRead
                                || change.part() != null
                                || change.has(Effect.Kind.WITH_ROWS)
                                || change.has(Effect.Kind.ROWS_REMOVED)))) {
            return Rebuild.ifApproved(now);
        }
        Optional<Hold> disproved = now.base().hold().filter(hold -> hold.disproved() == event.number());
        if (disproved.isPresent()) {
            return afterFailedProof(
                    now, event, disproved.get().statement(), disproved.get().findings());
        }

        List<SchemaEvent> events = needsRead ? Backfill.span(now, event) : List.of(event);
        SchemaEvent last = events.get(events.size() - 1);
        Shape after = requireNonNull(last.change().after());
        ProjectTable code = now.table().contract().describes(after)
                ? now.table()
                : now.table().evolve(after, change.renames());
        List<Finding> edits = Rebuild.edits(now, code, change.renames()).stream()
                .filter(edit -> findings.stream().noneMatch(edit::isLike))
                .toList();
        if (!edits.isEmpty() || !events.stream().allMatch(taken -> now.publishedFor(code, taken))) {
            return Rebuild.ifApproved(now);
        }
        List<Finding> replaced = swapped ? List.of() : replacedNulls();
        if (!replaced.isEmpty()) {
            return afterFailedProof(now, event, event.statement(), replaced);
        }
        if (needsRead) {
            return new Backfill(now, code, events, Watermark.after(last), consent.used()).step();
        }
        return Rollout.land(now, code, List.of(event)).orElseGet(() -> {
            if (!holds(findings).isEmpty()) {
                now.base()
                        .keepSnapshot()
                        .ifPresent(
                                tag -> now.say("applying the approved change; the table before it is tagged " + tag));
            }
            AppliedState next = now.applied().with(code.contract(), code.base(), consent.used());
            now.base().evolve(next, change.renames(), Watermark.after(event), change.has(Effect.Kind.TABLE_EMPTIED));
            now.base().settle(now.base().lost());
            return Step.again(State.EVOLVING, "merging");
        });
    }

    private boolean appliesInPlace(Finding finding) {
        return finding.rule() == Rule.RENAME_COLUMN
                || finding.rule() == Rule.DROP_COLUMN
                || (finding.rule() == Rule.REMOVE_ROWS && change.has(Effect.Kind.TABLE_EMPTIED));
    }

    /** The base table is the source as the statement found it, so its nulls are the ones that NOT NULL replaced. */
    private List<Finding> replacedNulls() {
        if (now.memory().nullsProvenAt == event.number()) {
            return List.of();
        }
        List<Finding> failed = new ArrayList<>();
        for (Finding finding : ValueLoss.atStake(change, findings)) {
            Optional<LakeColumn> column = now.applied().definition().copyOf(finding.column());
            if (finding.rule() == Rule.TIGHTEN_NULL
                    && column.isPresent()
                    && now.config()
                            .sink()
                            .column(requireNonNull(finding.column()))
                            .treatment()
                            .needsValue()) {
                long nulls = now.spark()
                        .call(new MergeRequests.CountNulls(
                                now.table().base().name(), column.get().name(), change.shards()));
                if (nulls > 0) {
                    failed.add(finding.asHold(", and " + nulls + " rows held null", finding.help()));
                }
            }
        }
        now.memory().nullsProvenAt = failed.isEmpty() ? event.number() : 0;
        return failed;
    }

    /** Values did change: a person's approval rebuilds the table, and until then it is held. */
    static Step afterFailedProof(Situation now, SchemaEvent barrier, String statement, List<Finding> failed) {
        return now.withheld(now.consent(), barrier, failed).isEmpty()
                ? Rebuild.ifApproved(now)
                : now.hold(failed, statement, barrier.number());
    }
}
