package dev.accrete.control.status;

import dev.accrete.control.project.ProjectTable;
import dev.accrete.control.status.TableStatus.Location;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.generate.Generator;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.Hold;
import dev.accrete.lake.Lake;
import java.util.Optional;
import org.apache.iceberg.Table;

/** The part of a table's status that the lake records. It is small enough to keep, which Iceberg's metadata is not. */
public record Stored(
        Location base,
        Location cdc,
        Optional<Watermark> watermark,
        Optional<Hold> hold,
        long lost,
        Optional<BaseTable.Verified> verified) {

    public static Stored of(ProjectTable table, Optional<Table> base, Optional<Table> cdc) {
        Optional<BaseTable> found = base.map(BaseTable::new);
        return new Stored(
                new Location(
                        table.lakeName().toString(),
                        base.map(Lake::metadataLocation).orElse(null)),
                new Location(
                        Generator.cdcName(table.lakeName()).toString(),
                        cdc.map(Lake::metadataLocation).orElse(null)),
                found.flatMap(BaseTable::watermark),
                found.flatMap(BaseTable::hold),
                found.map(BaseTable::lost).orElse(0L),
                found.flatMap(BaseTable::verified));
    }
}
