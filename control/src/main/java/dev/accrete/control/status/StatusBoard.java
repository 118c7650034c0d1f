package dev.accrete.control.status;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.text.Json;
import dev.accrete.plan.facts.Activity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each table's last status, by its folder, for commands that run beside the controller or after it. Nothing is lost with the file. */
public record StatusBoard(int version, Map<String, Activity> tables) {
    private static final Logger LOG = LoggerFactory.getLogger(StatusBoard.class);

    public static StatusBoard read(Project project) {
        try {
            return Json.read(Files.readString(file(project)), StatusBoard.class);
        } catch (IOException | UncheckedIOException e) {
            if (!(e instanceof NoSuchFileException)) {
                LOG.warn("{} cannot be read, and is written anew", file(project), e);
            }
            return new StatusBoard(1, Map.of());
        }
    }

    public void write(Project project) {
        TextFiles.write(file(project), Json.write(this), false);
    }

    private static Path file(Project project) {
        return project.state().resolve("status.json");
    }
}
