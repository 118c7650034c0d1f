package dev.accrete.control.table;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;

/** Where the stack traces go that a user is spared. */
public final class ControllerLog {
    private ControllerLog() {}

    public static synchronized void append(Path log, String subject, Throwable failure) {
        StringWriter text = new StringWriter().append(Instant.now() + " " + subject + ": ");
        failure.printStackTrace(new PrintWriter(text, true));
        try {
            Files.createDirectories(log.getParent());
            Files.writeString(log, text.toString(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            // The failure is reported to the user all the same, and may well be this full disk.
            failure.addSuppressed(e);
        }
    }
}
