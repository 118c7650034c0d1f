package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.engines.OnDemand;
import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.engines.Supervisor;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.MergeEngine;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Request;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.HistoryTable;
import dev.accrete.lake.Lake;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.StagedRows;
import dev.accrete.plan.facts.ReadFacts;
import dev.accrete.plan.facts.TableFacts;
import dev.accrete.source.Passwords;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What an action's executor works with.
 *
 * @param jobProgress takes what Spark says of a long job
 * @param cancelled completes if the table is removed during the step
 */
public record Step(
        Services services,
        TableInputs inputs,
        Observation seen,
        PendingCommands commands,
        TableMeter meter,
        ReadEnds readEnds,
        Consumer<String> jobProgress,
        CompletionStage<?> cancelled) {

    public TableFacts facts() {
        return seen.facts();
    }

    public TableId id() {
        return inputs.table().id();
    }

    public Lake lake() {
        return services.lake();
    }

    public BaseTable base() {
        return requireNonNull(seen.tables()).base();
    }

    /** Tags the base table as it is, and returns the tag. */
    public Optional<String> keepSnapshot() {
        return base().kept().add(facts().config().sink().policy());
    }

    public Optional<HistoryTable> history() {
        return Optional.ofNullable(requireNonNull(seen.tables()).history());
    }

    public CdcTable cdc() {
        return requireNonNull(seen.tables()).cdc();
    }

    /** The table that a read of this kind writes to. */
    public TableName staging(ReadKind kind) {
        return kind == ReadKind.LOAD ? inputs.table().base().name() : Observation.stagingTable(id(), kind);
    }

    public MergeRequests.Staging stagingAsSeen(ReadKind kind) {
        ReadFacts read = facts().read(kind).orElseThrow();
        return new MergeRequests.Staging(staging(kind), read.purpose(), read.id());
    }

    /** No {@code shards} means all. */
    public MergeRequests.SourceTable source(ProjectTable code, List<String> shards) {
        SourceLink.Access access = inputs.source().access();
        return new MergeRequests.SourceTable(
                // A cluster's executors have neither the password's file nor its command.
                facts().settings().clusters().spark() == null
                        ? access.servers()
                        : access.servers().withEach(server -> server.withPassword(Passwords.current(server))),
                shards,
                code.id().name(),
                code.contract().shape(),
                facts().layout(code),
                access.maskKey(),
                code.files().read(),
                facts().settings().read(),
                facts().needsPinnedRead(code) ? facts().mark().position().epoch() : null);
    }

    public <R> R spark(Request<R> request) {
        return ask(services.spark(), request);
    }

    /** Asks the process that works without Spark. */
    public <R> R merger(Request<R> request) {
        return ask(services.merge(), request);
    }

    /** Offers a merge to that process. Empty if it leaves the merge to Spark, or the settings do. */
    public Optional<MergeRequests.Written> withoutSpark(Request<MergeRequests.Attempt> request) {
        return facts().settings().mergeEngine() == MergeEngine.SPARK
                ? Optional.empty()
                : Optional.ofNullable(merger(request).written());
    }

    private <R> R ask(OnDemand engine, Request<R> request) {
        return engine.use(
                Supervisor::clientOnceStarted,
                client -> client.call(request, note -> jobProgress.accept(note.asText()), cancelled));
    }

    /** Tells whoever watches the controller. */
    public void say(String message) {
        services.progress().accept(inputs.table().config().label() + ": " + message);
    }

    public MergeRequests.Changes changes(LogRange range) {
        ProjectTable code = range.code();
        return new MergeRequests.Changes(
                inputs.table().cdc().name(),
                code.base(),
                cdc().fieldsFor(code.base()),
                services.compiler().of(code.files().transform()),
                range.after(),
                range.through(),
                range.shards(),
                // Even if it is the source's key now, that may have been dropped and added again within the range.
                !code.config().sink().key().isEmpty() && !code.isBag(),
                facts().logsOldRows());
    }

    public MergeRequests.Staged staged(StagedRows rows) {
        return new MergeRequests.Staged(
                stagingAsSeen(rows.kind()),
                changes(rows.changes()),
                rows.forward() ? rows.changes().code().files().publish() : null,
                rows.later() == null ? null : changes(rows.later()));
    }

    public MergeRequests.@Nullable Advanced advanced(@Nullable LogRange range) {
        return range == null
                ? null
                : new MergeRequests.Advanced(
                        changes(range), range.code().files().publish());
    }
}
