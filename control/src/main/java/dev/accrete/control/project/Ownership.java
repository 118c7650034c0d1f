package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableName;
import dev.accrete.lake.AuditTable;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.Lake;
import dev.accrete.lake.LocalFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.exceptions.NotFoundException;

/** Keeps a project from writing to another's tables. */
public record Ownership(Project project) {
    /** Only its own project reaches an embedded lake. A table with no owner is from before projects had ids. */
    public boolean owns(BaseTable table) {
        return project.hasEmbeddedLake()
                || table.owner()
                        .orElse(project.settings().name())
                        .equals(project.settings().id());
    }

    /** Whether the table is this project's, and has yet to say so to others. */
    public boolean hasToClaim(BaseTable table) {
        return !project.hasEmbeddedLake() && table.owner().isEmpty() && owns(table);
    }

    public void require(BaseTable table, TableName name) {
        if (!owns(table)) {
            throw AccreteException.usage(
                    name + " in the lake belongs to another project"
                            + table.owner().map(id -> ", whose id is " + id).orElse(""),
                    "give this project's source another name, and the table another with `table:` in its sink.yaml."
                            + " If this project replaces that one, stop that one, and "
                            + table.owner().map(id -> "set `id: " + id + "` in").orElse("remove `id` from")
                            + " " + Project.SETTINGS);
        }
    }

    /** The embedded catalog has absolute paths, so its copy in another folder still leads to the first folder's files. */
    public void requireLakeAtHome(Lake lake) {
        if (project.hasEmbeddedLake() && !isAtHome(lake)) {
            throw AccreteException.usage(
                    project.root()
                            + " was copied or moved, and its lake's files are those of the folder that it came from",
                    "work in that folder, or move this one back. To start a lake of its own here, remove .accrete, and"
                            + " give each PostgreSQL source another `slot`");
        }
    }

    /** Every lake has the audit table before any other. */
    private boolean isAtHome(Lake lake) {
        try {
            String location =
                    lake.find(AuditTable.NAME).map(audit -> audit.location()).orElse(null);
            if (location == null) {
                return true;
            }
            Path warehouse = Path.of(location.substring(LocalFileIO.SCHEME.length()), "../..")
                    .normalize();
            Path own = Lake.embeddedWarehouse(project.embeddedLake());
            return Files.exists(own) && Files.isSameFile(warehouse, own);
        } catch (NotFoundException moved) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
