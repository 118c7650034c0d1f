package dev.accrete.gate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Span;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The shell command by which a team's own tool migrates a database. */
public record MigrationCommand(String text, Span limit) {
    private static final int SHOWN_BYTES = 16 << 10;

    /**
     * Fails, with the end of the command's output, unless it ends well and in time and has logged in to the server.
     *
     * @param where names the folder in a message
     * @return whether it has written anything
     */
    boolean run(Path folder, String where, Session session) throws IOException, InterruptedException {
        Map<String, String> variables = session.openToTools();
        Session.Activity before = session.activity();
        // A file, unlike a pipe, does not keep the check waiting for a daemon that the command leaves behind.
        Path output = Files.createTempFile("accrete-run-", ".log");
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", text)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().putAll(variables);
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            String failure;
            String help;
            if (!process.waitFor(limit.duration().toMillis(), TimeUnit.MILLISECONDS)) {
                failure = "did not end within " + limit;
                help = "give it longer with --timeout";
            } else if (process.exitValue() != 0) {
                failure = "failed with exit code " + process.exitValue();
                help =
                        "correct the command or the migration. The checkout of the base has only the files that are in git,"
                                + " so the command has to build or install whatever else it needs";
            } else {
                Session.Activity after = session.activity();
                if (after.logins() > before.logins()) {
                    return !after.written().equals(before.written());
                }
                failure = "never connected to the scratch server";
                help =
                        "have the tool take its address from DATABASE_URL or JDBC_URL. It may have migrated another database";
            }
            throw AccreteException.usage(
                    "the command of --run " + failure + ", in " + where
                            + shown(output, requireNonNull(variables.get(ToolVariables.PASSWORD))),
                    help);
        } finally {
            List<ProcessHandle> started = process.descendants().toList();
            process.destroyForcibly();
            started.forEach(ProcessHandle::destroyForcibly);
            Files.delete(output);
        }
    }

    private static String shown(Path output, String password) throws IOException {
        String end;
        try (InputStream in = Files.newInputStream(output)) {
            long skipped = in.skip(Math.max(0, Files.size(output) - SHOWN_BYTES));
            end = new String(in.readNBytes(SHOWN_BYTES), UTF_8);
            // The line that was cut could start in the middle of the password.
            end = skipped == 0 ? end : "..." + end.replaceFirst("^.*", "");
        }
        if (!password.isEmpty()) {
            end = end.replace(Endpoint.encode(password), "***").replace(password, "***");
        }
        return end.isBlank()
                ? ", and printed nothing"
                : end.replaceAll("\\e\\[[\\d;]*m", "").strip().lines().collect(joining("\n  | ", ":\n  | ", ""));
    }
}
