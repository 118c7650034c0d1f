package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.project.Project;
import dev.accrete.control.status.State;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Redactor;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.Consent;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.rules.ShardApprovals;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.Hold;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Changes;
import dev.accrete.engine.rpc.RpcClient;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** All that one step knows about its table: what git wants, what the journal says, and what the lake has. */
record Situation(
        Services services,
        Project project,
        ProjectTable table,
        SourceLink source,
        Journal journal,
        BaseTable base,
        CdcTable cdc,
        Memory memory) {
    private static final Duration BEFORE_LOOKING_FOR_LOSS = Duration.ofSeconds(3);

    TableConfig config() {
        return table.config();
    }

    Mark mark() {
        return requireNonNull(journal.mark());
    }

    Journal.TableLog log() {
        return journal.table(table.id().name());
    }

    AppliedState applied() {
        return base.applied().orElseThrow();
    }

    Watermark watermark() {
        return base.watermark().orElseThrow();
    }

    /** The schema events that the base table has not passed. */
    List<SchemaEvent> pending() {
        Optional<Watermark> watermark = base.watermark();
        return log().events().stream()
                .filter(event -> watermark.isEmpty() || !watermark.get().hasPassed(event))
                .toList();
    }

    /** The event that gives the shape at the watermark. Empty if the journal does not reach back that far. */
    Optional<SchemaEvent> passed() {
        return log().events().stream().filter(watermark()::hasPassed).reduce((earlier, later) -> later);
    }

    List<Finding> classify(SchemaEvent event) {
        return Classifier.classify(config(), event.change());
    }

    /** Whether a merge may go past it with no more than new code. A rename moves settings, even an excluded column's. */
    boolean flows(SchemaEvent event) {
        return Verdict.of(classify(event)).flows() && event.change().renames().isEmpty();
    }

    Consent consent() {
        return new Consent(config().sink(), applied().usedApprovals());
    }

    /** Those of an event's findings that need a person's approval and have none. One approval covers every shard. */
    List<Finding> withheld(Consent consent, SchemaEvent event, List<Finding> findings) {
        List<Finding> repeated = ShardApprovals.approvedElsewhere(config(), event, findings, log().events());
        return consent.withheld(
                findings.stream().filter(finding -> !repeated.contains(finding)).toList());
    }

    Layout layout(ProjectTable code) {
        String maskKey = source.access().maskKey();
        return code.capture()
                .layout(code.contract().shape(), Map.of(), maskKey == null ? "" : new Redactor(maskKey).keyId());
    }

    /** Whether the rows after this event were published as the code needs them: no column hidden or masked otherwise. */
    boolean publishedFor(ProjectTable code, SchemaEvent event) {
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

    Changes changes(ProjectTable code, Position after, Position through) {
        return new Changes(
                table.cdc().name(),
                code.base(),
                services.compiler().of(code.files().transform()),
                after,
                through,
                List.of());
    }

    RpcClient spark() {
        return services.spark().client();
    }

    void say(String message) {
        services.progress().accept(config().label() + ": " + message);
    }

    /** Tells of a stage of the first onboarding, once. */
    void stage(int number, String what) {
        if (memory.onboardingStage < number && base.watermark().isEmpty()) {
            memory.onboardingStage = number;
            say("[" + number + "/5] " + what);
        }
    }

    /** Empty once the CDC table has every row event up to this journal's mark. */
    Optional<Step> awaitCdc(State state) {
        if (cdc.hasReceived(log().tail())) {
            memory.awaitingCdcSince = null;
            return Optional.empty();
        }
        memory.pinned = journal;
        services.ingestion().flush();
        if (memory.awaitingCdcSince == null) {
            memory.awaitingCdcSince = Instant.now();
        } else if (memory.awaitingCdcSince.plus(BEFORE_LOOKING_FOR_LOSS).isBefore(Instant.now())) {
            memory.awaitingCdcSince = null;
            noteExpiredTail();
        }
        return Optional.of(Step.waiting(state, "waiting for Flink to write the CDC table"));
    }

    /** Flink sees a gap by the event after it, but none may ever come. */
    private void noteExpiredTail() {
        log().tail().partitions().forEach((partition, last) -> {
            services.ingestion().requirePartition(table.topic().name(), partition);
            CdcTable.Received had = cdc.received(partition);
            if (last.position().isAfter(had.last())
                    && !services.kafka().retains(table.topic().name(), partition, last.offset())) {
                cdc.append(
                        List.of(),
                        Map.of(partition, had),
                        Map.of(
                                partition,
                                new CdcTable.Received(
                                        had.topicId(),
                                        had.nextOffset(),
                                        last.position(),
                                        last.position(),
                                        had.lastRaw(),
                                        had.raw(),
                                        had.time())));
                services.ingestion().restart();
            }
        });
    }

    Step hold(List<Finding> findings, String statement) {
        return hold(findings, statement, 0);
    }

    /** Stops the base table. Its events go on to the CDC table, and it rests only when they are there. */
    Step hold(List<Finding> findings, String statement, long disproved) {
        Optional<Hold> old = base.hold()
                .filter(hold ->
                        hold.findings().equals(findings) && hold.statement().equals(statement));
        if (old.isEmpty()) {
            base.setHold(Hold.starting(findings, statement, disproved, Instant.now()));
            say("held: " + Finding.rules(findings, ", "));
        }
        return new Step(State.HELD, "", findings, awaitCdc(State.HELD).isPresent() ? Step.Next.WAIT : Step.Next.REST);
    }

    /** The step after a write that may have found the key unusable. */
    Optional<Step> holdIfBadKey(MergeRequests.Written written) {
        return Optional.ofNullable(written.badKey())
                .map(why -> hold(
                        List.of(config().finding(Rule.NO_KEY, null, why)
                                .asHold(
                                        "",
                                        "mend those rows in the source, or `convert: string` the column or name another key in "
                                                + config().sinkFile() + "; then " + Remedies.rebuild(config()))),
                        "(rows that the key cannot tell apart)"));
    }

    /** Runs a long job now, or has the table wait its turn. */
    Step longJob(State state, Supplier<Step> job) {
        return services.fairness().join(table.id(), memory.pinned != null)
                ? job.get()
                : new Step(
                        state,
                        "waiting for other tables' long jobs",
                        base.hold().map(Hold::findings).orElse(List.of()),
                        Step.Next.TURN);
    }
}
