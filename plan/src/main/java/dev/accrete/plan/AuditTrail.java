package dev.accrete.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.core.state.Hold;
import dev.accrete.core.state.PolicyRebuild;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.AuditBookmark;
import dev.accrete.plan.facts.TableFacts;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a table's audit trail lacks. They follow from the table's state and the trail's bookmark, so a kill loses none.
 *
 * @param lastCommit finds the last commit that changed the table's contract or its sink.yaml
 */
public record AuditTrail(TableFacts facts, AuditBookmark written, Function<TableFile, Optional<String>> lastCommit) {
    private static final String ITSELF = "accrete";

    public enum TableFile {
        CONTRACT,
        SINK
    }

    static boolean isBehind(TableFacts facts) {
        return !new AuditTrail(facts, requireNonNull(facts.lake()).audited(), file -> Optional.empty())
                .missing()
                .isEmpty();
    }

    public List<AuditEntry> missing() {
        List<AuditEntry> entries = new ArrayList<>();
        for (Approval approval : approvalsInEffect()) {
            if (!written.approvals().contains(approval.id())) {
                String outcome = "approved" + (approval.column() == null ? "" : " for " + approval.column())
                        + (approval.always() ? ", always" : "");
                entries.add(
                        decision(approval.rule().toString(), outcome, approval.by(), approval.reason(), approval.at()));
            }
        }
        newRebuild()
                .ifPresent(request ->
                        entries.add(decision(null, "re-onboarded", request.by(), request.reason(), request.at())));
        newPolicyRebuild()
                .ifPresent(rebuild -> entries.add(decision(
                        rebuild.rules(),
                        "rebuilt",
                        Policy.AUTHOR,
                        rebuild.reason(),
                        Instant.ofEpochMilli(rebuild.time()).toString())));
        facts.log().events().stream()
                .filter(event ->
                        !written.watermark().hasPassed(event) && watermark().hasPassed(event))
                .forEach(event -> entries.add(schemaEvent(event)));
        Hold hold = facts.base().hold();
        if (hold != null && !hold.since().equals(written.heldSince())) {
            entries.add(hold(hold));
        }
        return entries;
    }

    /** The bookmark once the missing rows are written. */
    public AuditBookmark next() {
        Hold hold = facts.base().hold();
        return new AuditBookmark(
                watermark(),
                hold == null ? "" : hold.since(),
                Stream.concat(
                                written.approvals().stream(),
                                approvalsInEffect().stream().map(Approval::id))
                        .distinct()
                        .toList(),
                facts.applied().reonboarded(),
                newPolicyRebuild().map(PolicyRebuild::time).orElse(written.policyRebuild()));
    }

    /** It never moves back, or a restored table or a replaced controller would have events written again. */
    private Watermark watermark() {
        return Stream.concat(Stream.ofNullable(facts.base().watermark()), Stream.of(written.watermark()))
                .max(Comparator.comparing(Watermark::position).thenComparingLong(Watermark::event))
                .orElseThrow();
    }

    private List<Approval> approvalsInEffect() {
        // A proof uses its approvals up a step before its events are passed, and the trail has them together.
        List<String> used = facts.pending().stream().anyMatch(facts::isProven)
                ? written.approvals()
                : facts.applied().usedApprovals();
        return facts.config().sink().approvals().stream()
                .filter(approval -> approval.always() || approval.rule().isStanding() || used.contains(approval.id()))
                .toList();
    }

    /** The request to rebuild that has been carried out since the bookmark. */
    private Optional<Reonboarding> newRebuild() {
        return Optional.ofNullable(facts.config().sink().reonboard())
                .filter(request -> request.id().equals(facts.applied().reonboarded())
                        && !request.id().equals(written.reonboarded()));
    }

    private Optional<PolicyRebuild> newPolicyRebuild() {
        return Optional.ofNullable(facts.applied().byPolicy())
                .filter(rebuild -> rebuild.time() != written.policyRebuild());
    }

    private AuditEntry schemaEvent(SchemaEvent event) {
        boolean first = event.number() == 1;
        List<Finding> findings = first ? List.of() : facts.classify(event);
        Verdict verdict = Verdict.of(findings);
        Optional<Approval> approval = approvalsInEffect().stream()
                .filter(given -> given.always()
                        || given.rule().isStanding()
                        || !written.approvals().contains(given.id()))
                .filter(given -> findings.stream().anyMatch(given::covers))
                .reduce((earlier, later) -> later);
        Optional<Reonboarding> rebuild = newRebuild().filter(request -> !verdict.flows());
        Policy policy = facts.config().sink().policy();
        boolean byPolicy = approval.isEmpty()
                && rebuild.isEmpty()
                && findings.stream().anyMatch(policy::covers)
                && (verdict == Verdict.HOLD || newPolicyRebuild().isPresent());
        String outcome = switch (verdict) {
            case NOTHING -> first ? "onboarded" : "nothing to do";
            case APPLY -> "applied";
            case BACKFILL -> "backfilled";
            case PROVE -> approval.isPresent() || byPolicy ? "accepted" : "proven harmless";
            case HOLD -> "accepted";
        };
        Instant noticed = facts.cache().noticed().getOrDefault(event.number(), facts.now());
        // A trial or a commit from before the event was noticed was for an earlier one.
        boolean rolledOut = first || verdict != Verdict.NOTHING;
        Optional<Instant> tried = facts.cache()
                .find(Result.Tried.class)
                .map(Result.Tried::at)
                .filter(at -> rolledOut && !at.isBefore(noticed));
        Optional<Result.Committed> committed = facts.cache()
                .find(Result.Committed.class)
                .filter(commit -> rolledOut && !commit.at().isBefore(noticed));
        return new AuditEntry(
                facts.table().id().toString(),
                "schema-event",
                event.start().toString(),
                event.statement(),
                columns(event.change().before()),
                columns(event.change().after()),
                Names.label(verdict),
                Finding.rules(findings, ","),
                rebuild.isPresent() ? "rebuilt" : outcome,
                (rebuild.isPresent() ? rebuild.map(Reonboarding::by) : approval.map(Approval::by))
                        .orElse(byPolicy ? Policy.AUTHOR : ITSELF),
                rebuild.map(Reonboarding::reason)
                        .or(() -> approval.map(Approval::reason))
                        .orElse(byPolicy ? policy.reasonFor(findings) : null),
                committed
                        .map(Result.Committed::commit)
                        .or(() -> rolledOut ? lastCommit.apply(TableFile.CONTRACT) : Optional.empty())
                        .orElse(null),
                Instant.ofEpochMilli(event.time()).toString(),
                noticed.toString(),
                tried.map(Instant::toString).orElse(null),
                committed.map(commit -> commit.at().toString()).orElse(null),
                facts.now().toString(),
                facts.now().toString());
    }

    private AuditEntry hold(Hold hold) {
        Optional<SchemaEvent> event = facts.pending().stream()
                .filter(pending -> pending.statement().equals(hold.statement()))
                .findFirst();
        return new AuditEntry(
                facts.table().id().toString(),
                "hold",
                event.map(found -> found.start().toString()).orElse(null),
                hold.statement(),
                event.map(found -> columns(found.change().before())).orElse(null),
                event.map(found -> columns(found.change().after())).orElse(null),
                Names.label(Verdict.HOLD),
                Finding.rules(hold.findings(), ","),
                "held",
                ITSELF,
                hold.findings().stream().map(Finding::message).collect(joining("; ")),
                null,
                event.map(found -> Instant.ofEpochMilli(found.time()).toString())
                        .orElse(null),
                hold.since(),
                null,
                null,
                null,
                facts.now().toString());
    }

    private AuditEntry decision(
            @Nullable String rule, String outcome, @Nullable String by, String reason, @Nullable String at) {
        return AuditEntry.decision(
                facts.table().id(),
                rule,
                outcome,
                requireNonNullElse(by, "(not recorded)"),
                reason,
                lastCommit.apply(TableFile.SINK).orElse(null),
                timeOrNull(at),
                facts.now());
    }

    /** A decision may be written by hand, with anything for its time. */
    private static @Nullable String timeOrNull(@Nullable String time) {
        try {
            return time == null ? null : Instant.parse(time).toString();
        } catch (DateTimeException notATime) {
            return null;
        }
    }

    private static @Nullable String columns(@Nullable Shape shape) {
        return shape == null
                ? null
                : Json.write(
                        Map.of("key", shape.key(), "columns", shape.essence().columns()));
    }
}
