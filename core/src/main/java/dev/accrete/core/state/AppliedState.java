package dev.accrete.core.state;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The contract and the definition that were last applied to a base table, kept in its properties.
 *
 * @param usedApprovals the ids of one-time approvals that are used up, and of earlier requests to rebuild
 * @param reonboarded the id of the last request to rebuild that was carried out
 * @param proven the state in which the table was last shown to equal its source, so that a merge may pass the events before it
 */
public record AppliedState(
        int version,
        TableId source,
        Contract contract,
        TableDefinition definition,
        List<String> usedApprovals,
        String reonboarded,
        Following following,
        @Nullable Watermark proven,
        @Nullable PolicyRebuild byPolicy) {
    public static final String PROPERTY = "accrete.applied";

    /** Whether the log can be merged into the table. If not, only a rebuild brings it back. */
    public enum Following {
        YES,
        OFFBOARDED,
        RESTORED
    }

    /** The state of a table that has had no rows yet. */
    public static AppliedState first(TableId source, Contract contract, TableDefinition definition) {
        return new AppliedState(
                StoredFormat.BASE_TABLE_STATE.version(),
                source,
                contract,
                definition,
                List.of(),
                "",
                Following.YES,
                null,
                null);
    }

    public AppliedState provenThrough(Watermark state) {
        return new AppliedState(
                version, source, contract, definition, usedApprovals, reonboarded, following, state, byPolicy);
    }

    public AppliedState with(Contract newContract, TableDefinition newDefinition, List<Approval> used) {
        List<String> ids = Stream.concat(
                        usedApprovals.stream(),
                        used.stream().filter(approval -> !approval.always()).map(Approval::id))
                .distinct()
                .toList();
        return new AppliedState(
                version, source, newContract, newDefinition, ids, reonboarded, following, proven, byPolicy);
    }

    public AppliedState rebuilt(String request) {
        // The previous request is remembered, because an older copy of the repository could bring it back.
        return new AppliedState(
                version,
                source,
                contract,
                definition,
                Stream.concat(usedApprovals.stream(), Stream.of(reonboarded))
                        .filter(id -> !id.isEmpty())
                        .distinct()
                        .toList(),
                request,
                Following.YES,
                null,
                byPolicy);
    }

    public AppliedState decidedBy(PolicyRebuild rebuild) {
        return new AppliedState(
                version, source, contract, definition, usedApprovals, reonboarded, following, proven, rebuild);
    }

    public AppliedState handedTo(TableId other) {
        return new AppliedState(
                version, other, contract, definition, usedApprovals, reonboarded, following, proven, byPolicy);
    }

    public boolean hasRebuiltFor(Reonboarding request) {
        return request.id().equals(reonboarded) || usedApprovals.contains(request.id());
    }

    public AppliedState offboarded() {
        return new AppliedState(
                version,
                source,
                contract,
                definition,
                usedApprovals,
                reonboarded,
                Following.OFFBOARDED,
                null,
                byPolicy);
    }

    public AppliedState restored() {
        return new AppliedState(
                version, source, contract, definition, usedApprovals, reonboarded, Following.RESTORED, null, byPolicy);
    }

    public Map<String, String> asProperties() {
        return Map.of(PROPERTY, Json.write(this));
    }
}
