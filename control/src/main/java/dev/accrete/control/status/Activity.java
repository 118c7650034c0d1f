package dev.accrete.control.status;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the controller last knew of a table, beyond what the lake records.
 *
 * @param detail what it is doing or waiting for
 * @param asOf the source's clock, in epoch milliseconds, at the last state that the base table is known to equal
 */
public record Activity(
        State state,
        String detail,
        List<Finding> findings,
        @Nullable Failure error,
        long asOf) {
    public record Failure(AccreteException.Kind kind, String message, String help) {
        public static Failure of(AccreteException failure) {
            return new Failure(failure.kind(), failure.getMessage(), failure.help());
        }
    }

    /** A cache for `status`, by each table's folder. Nothing is lost with it. */
    public record Board(int version, Map<String, Activity> tables) {
        public static Board read(Project project) {
            try {
                return Json.read(Files.readString(file(project)), Board.class);
            } catch (IOException | UncheckedIOException absent) {
                return new Board(1, Map.of());
            }
        }

        public void write(Project project) {
            TextFiles.write(file(project), Json.write(this), false);
        }

        private static Path file(Project project) {
            return project.state().resolve("status.json");
        }
    }
}
