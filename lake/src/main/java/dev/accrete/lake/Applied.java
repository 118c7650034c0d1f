package dev.accrete.lake;

import dev.accrete.core.generate.TableDefinition;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a base table was last made to fit, kept in its properties.
 *
 * @param usedApprovals the ids of approvals that were for one change, and have had it
 * @param reonboarded the id of the last request to rebuild that was carried out
 */
public record Applied(
        int version,
        TableId source,
        Contract contract,
        TableDefinition definition,
        List<String> usedApprovals,
        String reonboarded) {
    /** In place of a request's id, once copying has stopped. */
    public static final String OFFBOARDED = "offboarded";

    static final String PROPERTY = "accrete.applied";

    static Optional<Applied> of(org.apache.iceberg.Table table) {
        return Schemas.property(table, PROPERTY, Applied.class);
    }

    public Applied with(Contract newContract, TableDefinition newDefinition, List<Approval> used) {
        List<String> ids = Stream.concat(
                        usedApprovals.stream(),
                        used.stream().filter(approval -> !approval.always()).map(Approval::id))
                .distinct()
                .toList();
        return new Applied(version, source, newContract, newDefinition, ids, reonboarded);
    }

    public Applied reonboarded(String request) {
        return new Applied(version, source, contract, definition, usedApprovals, request);
    }

    public Map<String, String> asProperties() {
        return Map.of(PROPERTY, Json.write(this));
    }
}
