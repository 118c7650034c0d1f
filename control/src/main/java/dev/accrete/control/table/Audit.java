package dev.accrete.control.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.Repository;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.core.state.Hold;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import dev.accrete.lake.AuditTable;
import dev.accrete.lake.Lake;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes down what has happened to a table since its bookmark. It works from the table's state, so a kill loses no row. */
public final class Audit {
    private static final String ITSELF = "accrete";

    private final AuditTable table;

    /** How far the story is told: the watermark, the hold, the approvals and the request to rebuild that it includes. */
    private record Bookmark(Watermark watermark, String heldSince, List<String> approvals, String reonboarded) {
        static final Bookmark START = new Bookmark(new Watermark(Position.START, 0, 0, null), "", List.of(), "");
    }

    public Audit(Lake lake) {
        table = AuditTable.ensure(lake);
    }

    synchronized void record(Situation now) {
        Memory memory = now.memory();
        Bookmark told = table.bookmark(now.table().id(), Bookmark.class).orElse(Bookmark.START);
        AppliedState applied = now.applied();
        Watermark watermark = now.base().watermark().orElse(told.watermark);
        List<SchemaEvent> untold = now.log().events().stream()
                .filter(event -> !told.watermark.hasPassed(event))
                .toList();
        untold.forEach(event -> memory.noticed.putIfAbsent(event.number(), Instant.now()));

        List<AuditEntry> entries = new ArrayList<>();
        List<Approval> approvals = now.config().sink().approvals().stream()
                .filter(approval -> approval.always()
                        || approval.rule().isStanding()
                        || applied.usedApprovals().contains(approval.id()))
                .toList();
        approvals.stream()
                .filter(approval -> !told.approvals.contains(approval.id()))
                .forEach(approval -> entries.add(decision(
                        now,
                        approval.rule().toString(),
                        "approved" + (approval.column() == null ? "" : " for " + approval.column())
                                + (approval.always() ? ", always" : ""),
                        approval.by(),
                        approval.reason(),
                        approval.at())));
        Reonboarding request = now.config().sink().reonboard();
        boolean reonboarded = request != null
                && request.id().equals(applied.reonboarded())
                && !request.id().equals(told.reonboarded);
        if (request != null && reonboarded) {
            entries.add(decision(now, null, "re-onboarded", request.by(), request.reason(), request.at()));
        }
        List<SchemaEvent> passed = untold.stream().filter(watermark::hasPassed).toList();
        passed.forEach(event -> entries.add(event(now, event, reonboarded ? request : null, approvals)));
        Optional<Hold> hold = now.base().hold();
        hold.filter(held -> !held.since().equals(told.heldSince)).ifPresent(held -> entries.add(hold(now, held)));

        if (!entries.isEmpty()) {
            List<String> ids = Stream.concat(
                            told.approvals.stream(), approvals.stream().map(Approval::id))
                    .distinct()
                    .toList();
            table.append(
                    now.table().id(),
                    entries,
                    new Bookmark(watermark, hold.map(Hold::since).orElse(""), ids, applied.reonboarded()));
        }
        if (!passed.isEmpty()) {
            passed.forEach(event -> memory.noticed.remove(event.number()));
            memory.triedAt = null;
            memory.committedAt = null;
            memory.commit = null;
        }
    }

    private static AuditEntry event(
            Situation now, SchemaEvent event, @Nullable Reonboarding request, List<Approval> approvals) {
        Change change = event.change();
        boolean first = event.number() == 1;
        List<Finding> findings = first ? List.of() : now.classify(event);
        Verdict verdict = Verdict.of(findings);
        Optional<Approval> approval = approvals.stream()
                .filter(given -> findings.stream().anyMatch(given::covers))
                .reduce((earlier, later) -> later);
        boolean rebuilt = request != null && !verdict.flows();
        String outcome = first
                ? "onboarded"
                : rebuilt
                        ? "rebuilt"
                        : switch (verdict) {
                            case NOTHING -> "nothing to do";
                            case APPLY -> "applied";
                            case BACKFILL -> "backfilled";
                            case PROVE -> approval.isPresent() ? "accepted" : "proven harmless";
                            case HOLD -> "accepted";
                        };
        boolean committed = first || verdict != Verdict.NOTHING;
        return new AuditEntry(
                now.table().id().toString(),
                "schema-event",
                event.start().toString(),
                event.statement(),
                columns(change.before()),
                columns(change.after()),
                Names.label(verdict),
                Finding.rules(findings, ","),
                outcome,
                requireNonNullElse(
                        request != null && rebuilt
                                ? request.by()
                                : approval.map(Approval::by).orElse(null),
                        ITSELF),
                request != null && rebuilt
                        ? request.reason()
                        : approval.map(Approval::reason).orElse(null),
                committed
                        ? Optional.ofNullable(now.memory().commit).orElseGet(() -> lastCommit(now, Project.CONTRACT))
                        : null,
                Instant.ofEpochMilli(event.time()).toString(),
                text(now.memory().noticed.get(event.number())),
                committed ? text(now.memory().triedAt) : null,
                committed ? text(now.memory().committedAt) : null,
                text(Instant.now()),
                Instant.now().toString());
    }

    private static AuditEntry hold(Situation now, Hold hold) {
        Optional<SchemaEvent> event = now.pending().stream()
                .filter(pending -> pending.statement().equals(hold.statement()))
                .findFirst();
        return new AuditEntry(
                now.table().id().toString(),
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
                Instant.now().toString());
    }

    private static AuditEntry decision(
            Situation now,
            @Nullable String rule,
            String outcome,
            @Nullable String by,
            String reason,
            @Nullable String at) {
        return new AuditEntry(
                now.table().id().toString(),
                "decision",
                null,
                null,
                null,
                null,
                null,
                rule,
                outcome,
                requireNonNullElse(by, "(not recorded)"),
                reason,
                lastCommit(now, Project.SINK),
                timeOrNull(at),
                null,
                null,
                null,
                null,
                Instant.now().toString());
    }

    /** A decision may be written by hand, with anything for its time. */
    private static @Nullable String timeOrNull(@Nullable String time) {
        try {
            return time == null ? null : Instant.parse(time).toString();
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static @Nullable String lastCommit(Situation now, String file) {
        try (Repository repository = Repository.open(now.project().root())) {
            return repository
                    .lastChange(Project.tableFile(now.table().id(), file))
                    .orElse(null);
        }
    }

    private static @Nullable String columns(@Nullable Shape shape) {
        return shape == null
                ? null
                : Json.write(
                        Map.of("key", shape.key(), "columns", shape.essence().columns()));
    }

    private static @Nullable String text(@Nullable Instant time) {
        return time == null ? null : time.toString();
    }
}
