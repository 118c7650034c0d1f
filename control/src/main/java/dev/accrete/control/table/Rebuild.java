package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.status.State;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Consent;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.SinkEdits;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.state.AppliedState;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Staged;
import dev.accrete.lake.StagingTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Bootstrap and re-onboarding: reads the whole source table, applies the log over it, and publishes that in one commit. */
final class Rebuild {
    private static final String PURPOSE = "rebuild";

    private Rebuild() {}

    /** The first bootstrap, or a person's request. Whatever the source did meanwhile is accepted. */
    static Step asked(Situation now) {
        Consent consent = now.consent();
        if (now.base().watermark().isPresent()) {
            now.pending().forEach(event -> now.withheld(consent, event, now.classify(event)));
            consent.withheld(edits(now, now.table(), Map.of()));
        }
        return rebuild(now, consent);
    }

    /** For any other reason. A rebuild takes in every later change too, so each of those needs its approval first. */
    static Step ifApproved(Situation now) {
        Consent consent = now.consent();
        List<SchemaEvent> pending = now.pending();
        Set<String> touched = new HashSet<>();
        for (SchemaEvent event : pending) {
            List<Finding> findings = now.classify(event);
            List<Finding> open = now.withheld(consent, event, ValueLoss.atStake(event.change(), findings));
            if (!open.isEmpty()) {
                String why = "; the table has to be read again for an earlier change, which would take this one in";
                return now.hold(
                        open.stream()
                                .map(finding -> finding.asHold(why, finding.help()))
                                .toList(),
                        event.statement());
            }
            ValueLoss.atStake(event.change(), findings)
                    .forEach(finding -> touched.add(finding.rule() == Rule.CHANGE_PRIMARY_KEY ? "" : finding.column()));
            touched.addAll(event.change().renames().keySet());
        }
        List<Finding> open = consent.withheld(edits(now, now.table(), Map.of()).stream()
                .filter(edit -> !touched.contains(requireNonNullElse(edit.column(), "")))
                .toList());
        return open.isEmpty() ? rebuild(now, consent) : now.hold(open, "(new settings)");
    }

    /** What this code would do to the values that the base table has. */
    static List<Finding> edits(Situation now, ProjectTable code, Map<String, String> renames) {
        AppliedState applied = now.applied();
        List<Finding> edits = new ArrayList<>(
                SinkEdits.between(now.config(), applied.contract(), applied.definition(), code.base(), renames));
        String keyId = now.layout(code).maskKeyId();
        now.passed()
                .map(event -> event.layout().maskKeyId())
                .filter(old -> !old.isEmpty() && !keyId.isEmpty() && !old.equals(keyId))
                .ifPresent(old -> edits.add(now.config()
                        .finding(
                                Rule.CHANGE_TYPE,
                                null,
                                "the mask-key is not the one that the stored hashes were made with")));
        return edits;
    }

    private static Step rebuild(Situation now, Consent consent) {
        SchemaEvent latest = now.log().latest().orElseThrow();
        Shape shape = latest.change().after();
        if (shape == null) {
            return now.hold(now.classify(latest), latest.statement());
        }
        // Masks go with the columns that capture saw renamed.
        Map<String, String> renames = new HashMap<>();
        latest.layout().inherited().forEach((column, earlier) -> {
            // Shards that are still to be migrated have the earlier name.
            if (now.config().sink().columns().containsKey(earlier)
                    && !(shape.isSharded() && shape.column(earlier).isPresent())
                    && !now.config().sink().columns().containsKey(column)) {
                renames.put(earlier, column);
            }
        });
        List<Finding> refusals =
                Refusals.of(now.config().withSink(now.config().sink().following(renames)), shape);
        if (!refusals.isEmpty()) {
            return now.hold(refusals, "(the table as it is)");
        }
        ProjectTable code = now.table().evolve(shape, renames);
        if (!now.publishedFor(code, latest)) {
            return awaitCapture(now, code, latest);
        }
        List<SchemaEvent> changes = now.pending().stream()
                .filter(event -> event.change().before() != null)
                .toList();
        Optional<Step> unfinished = Rollout.land(now, code, changes);
        if (unfinished.isPresent()) {
            return unfinished.get();
        }
        Read read = new Read(now, StagingTable.nameFor(now.table().id(), "read"), State.BOOTSTRAPPING);
        if (!now.services().ingestion().deploy(code, now.cdc())) {
            return Step.waiting(State.BOOTSTRAPPING, "waiting for Flink to run the table's code");
        }
        now.stage(5, "historical bootstrap");
        Reonboarding request = now.config().sink().reonboard();
        String requestId = request == null ? "" : request.id();
        Optional<Position> from = read.beginForward(PURPOSE + " " + requestId, code);
        if (from.isEmpty()) {
            return Step.again(State.BOOTSTRAPPING, "starting to read");
        }
        return read.advance(code, "reading")
                .orElseGet(() -> now.longJob(State.BOOTSTRAPPING, () -> {
                    if (!read.suffices(read.forward(code, from.get()))) {
                        return Step.again(State.BOOTSTRAPPING, "starting to read");
                    }
                    AppliedState next = now.applied()
                            .with(code.contract(), code.base(), consent.used())
                            .rebuilt(requestId);
                    long rows = read.rows();
                    Optional<String> tag = now.base().keepSnapshot();
                    return now.holdIfBadKey(publish(now, code, read.forward(code, from.get()), next))
                            .orElseGet(() -> {
                                read.end();

                                now.say(tag.map(name ->
                                                "rebuilt from " + rows + " rows; the table before is tagged " + name)
                                        .orElse("bootstrapped from " + rows + " rows"));
                                return Step.again(State.BOOTSTRAPPING, "published");
                            });
                }));
    }

    /** Replaces the base table's rows with a read that the log was applied over. */
    static MergeRequests.Written publish(Situation now, ProjectTable code, Staged staged, AppliedState next) {
        Watermark watermark = new Watermark(
                now.mark().position(), now.log().nextNumber() - 1, now.mark().time(), null);
        boolean unenforced = !code.config()
                .key(code.contract().shape())
                .equals(code.contract().key());
        MergeRequests.Written written = now.spark()
                .call(new MergeRequests.Publish(
                        staged, null, code.base(), false, unenforced, watermark, next.asProperties()));
        if (written.badKey() == null) {
            now.base().settle(written.lost());
        }
        return written;
    }

    private static Step awaitCapture(Situation now, ProjectTable code, SchemaEvent latest) {
        Layout coming = code.capture()
                .layout(requireNonNull(latest.change().after()), latest.layout().inherited(), "");
        List<Finding> hidden = coming.inherited().keySet().stream()
                .sorted()
                .map(column -> now.config()
                        .finding(
                                Rule.SENSITIVE_COLUMN,
                                column,
                                "it may be a masked or sensitive column under a new name"))
                .toList();
        if (!hidden.isEmpty()) {
            return now.hold(hidden, latest.statement());
        }
        now.memory().pinned = null;
        return code.equals(now.table())
                ? Step.waiting(State.BOOTSTRAPPING, "waiting for capture to take the new settings")
                : Rollout.land(now, code, List.of(latest)).orElseThrow();
    }
}
