package dev.accrete.merge.small;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import java.util.List;
import org.apache.iceberg.StructLike;

/**
 * A change to one row, in the base table's columns.
 *
 * @param time when the source made it, in epoch milliseconds
 * @param unchanged the indexes of the columns whose values the log left out; see {@link RowEvent}
 */
record Event(Position position, long time, RowEvent.Operation operation, StructLike row, List<Integer> unchanged) {}
