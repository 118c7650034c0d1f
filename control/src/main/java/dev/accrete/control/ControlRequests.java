package dev.accrete.control;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.table.VerifyReport;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.text.Span;
import dev.accrete.engine.rpc.Request;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the holder of a project's lease is asked by other commands. Notes are lines of progress, or a query's rows. */
public interface ControlRequests {
    /** No tables means all. */
    record Sync(List<TableId> tables) implements Request.Command {
        public Sync {
            tables = requireNonNullElse(tables, List.of());
        }
    }

    record Offboard(List<TableId> tables) implements Request.Command {}

    record Maintain(List<TableId> tables) implements Request.Command {}

    record Verify(List<TableId> tables, boolean repair) implements Request<Verified> {
        @Override
        public Class<Verified> answer() {
            return Verified.class;
        }
    }

    record Verified(List<VerifyReport> reports) {}

    /** A sync after which each table says up to when it is complete. */
    record Complete(List<TableId> tables) implements Request<Clocks> {
        @Override
        public Class<Clocks> answer() {
            return Clocks.class;
        }
    }

    /** Each source's time when it was asked, in ISO 8601. */
    record Clocks(Map<String, String> bySource) {}

    record Tag(List<TableId> tables, String name, @Nullable Span keepFor) implements Request<Tagged> {
        @Override
        public Class<Tagged> answer() {
            return Tagged.class;
        }
    }

    /** If any table is not current, none is tagged. */
    record Tagged(List<TableId> notCurrent) {}
}
