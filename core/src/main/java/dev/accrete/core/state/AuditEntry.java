package dev.accrete.core.state;

import dev.accrete.core.schema.TableId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row of the audit table. Times are in ISO 8601, and absent for a phase that did not happen or was not seen.
 *
 * @param kind schema-event, hold or decision
 * @param outcome what became of it
 * @param happenedAt by the source's clock, or when the person decided
 * @param noticedAt when the controller first saw it
 * @param triedAt when the new code had passed its trial
 * @param committedAt when the new contract was in git
 * @param convergedAt when the base table had passed it
 */
public record AuditEntry(
        String table,
        String kind,
        @Nullable String position,
        @Nullable String statement,
        @Nullable String schemaBefore,
        @Nullable String schemaAfter,
        @Nullable String verdict,
        @Nullable String rules,
        String outcome,
        String decidedBy,
        @Nullable String reason,
        @Nullable String commit,
        @Nullable String happenedAt,
        @Nullable String noticedAt,
        @Nullable String triedAt,
        @Nullable String committedAt,
        @Nullable String convergedAt,
        String recordedAt) {
    public static AuditEntry decision(
            TableId table,
            @Nullable String rules,
            String outcome,
            String by,
            String reason,
            @Nullable String commit,
            @Nullable String at,
            Instant now) {
        return new AuditEntry(
                table.toString(),
                "decision",
                null,
                null,
                null,
                null,
                null,
                rules,
                outcome,
                by,
                reason,
                commit,
                at,
                null,
                null,
                null,
                null,
                now.toString());
    }
}
