package dev.accrete.control;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.table.VerifyReport;
import dev.accrete.core.schema.TableId;
import dev.accrete.engine.rpc.Request;
import java.util.List;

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
}
