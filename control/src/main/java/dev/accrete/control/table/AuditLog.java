package dev.accrete.control.table;

import static java.util.Objects.requireNonNullElseGet;

import dev.accrete.core.schema.TableId;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.lake.AuditTable;
import dev.accrete.lake.Lake;
import dev.accrete.plan.AuditTrail;
import dev.accrete.plan.facts.AuditBookmark;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Writes the audit table. All tables share it, so one thread makes its commits, which would otherwise conflict. */
public final class AuditLog implements AutoCloseable {
    private final Lake lake;
    private final OwnerThread writer = new OwnerThread("audit");
    private final AuditTable atStart;
    private final Map<TableId, AuditBookmark> sinceStart = new ConcurrentHashMap<>();

    public AuditLog(Lake lake) {
        this.lake = lake;
        atStart = AuditTable.ensure(lake);
    }

    /** It may be older than the one in the lake, which costs no more than a call of {@link #append}. */
    AuditBookmark bookmark(TableId table) {
        return requireNonNullElseGet(sinceStart.get(table), () -> bookmark(atStart, table));
    }

    /** Appends what the trail lacks after the bookmark that the lake has now, so that a repeat doubles no row. */
    public void append(TableId id, Function<AuditBookmark, AuditTrail> after) {
        writer.run(() -> {
            AuditTable table = AuditTable.ensure(lake);
            AuditTrail trail = after.apply(bookmark(table, id));
            List<AuditEntry> missing = trail.missing();
            if (!missing.isEmpty()) {
                table.append(id, missing, trail.next());
            }
            sinceStart.put(id, missing.isEmpty() ? trail.written() : trail.next());
        });
    }

    public void forget(TableId table) {
        sinceStart.remove(table);
    }

    private static AuditBookmark bookmark(AuditTable audit, TableId table) {
        return audit.bookmark(table, AuditBookmark.class).orElse(AuditBookmark.START);
    }

    @Override
    public void close() {
        writer.close();
    }
}
