package dev.accrete.control.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.rpc.RpcClient;
import dev.accrete.engine.rpc.Timeouts;
import dev.accrete.source.Folders;
import dev.accrete.source.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of an engine. The engine ends when its input closes, so it never outlives this process. */
public final class ChildProcess implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChildProcess.class);
    private static final long LARGEST_LOG = 20 << 20;

    private final Process process;
    private final RpcClient client;
    private final Path log;
    private long logStart;
    private volatile @Nullable String killedBecause;

    public ChildProcess(Engine engine, String folderName, String name, Project project) throws IOException {
        Path folder = project.state().resolve(folderName);
        log = Files.createDirectories(project.state().resolve("logs")).resolve(name + ".log");
        rotateLog();
        logStart = log.toFile().length();
        Folders.delete(folder.resolve("tmp"));
        Files.createDirectories(folder.resolve("tmp"));
        // In a file, since the class path is too long to read in a process list.
        List<String> arguments = engine.arguments(project.settings().engines(), folder, log);
        Path argumentFile = Files.write(
                folder.resolve("java.args"),
                arguments.stream()
                        .map(argument -> '"' + argument.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                        .toList());
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(), "@" + argumentFile)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
        if (project.settings().clusters().spark() == null) {
            builder.environment()
                    .keySet()
                    .removeIf(variable -> variable.startsWith("SPARK_") || variable.startsWith("HADOOP_"));
            builder.environment().put("SPARK_LOCAL_IP", Loopback.HOST);
        }
        process = builder.start();
        client = new RpcClient(
                process.getInputStream(), process.getOutputStream(), Timeouts.ENGINE, new RpcClient.Peer() {
                    @Override
                    public RuntimeException gone() {
                        // A process that has only closed its output could otherwise still commit something.
                        close();
                        return new EngineDown(name);
                    }

                    @Override
                    public AccreteException failure(String why) {
                        return AccreteException.broken(name + ": " + why, "see " + log);
                    }

                    @Override
                    public void abandon(String why) {
                        LOG.warn("killing {} (process {}): {}", name, process.pid(), why);
                        killedBecause = why + ", and was killed";
                        close();
                    }
                });
        LOG.info("started {} as process {}", name, process.pid());
    }

    public RpcClient client() {
        return client;
    }

    /** Waits for the end, and says why it came. */
    public AccreteException awaitEnd() {
        try {
            while (!process.waitFor(1, MINUTES)) {
                rotateLog();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            close();
        }
        int exitCode = process.exitValue();
        String why = requireNonNullElse(killedBecause, "it ended with code " + exitCode);
        try (InputStream written = Files.newInputStream(log)) {
            written.skipNBytes(Math.max(logStart, Files.size(log) - 4096));
            why = new String(written.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(EngineProcess.LAST_WORDS))
                    .map(line -> line.substring(EngineProcess.LAST_WORDS.length()))
                    .findFirst()
                    .orElse(
                            exitCode == 3
                                    ? "it ran out of memory; raise its share under `engines` in accrete.yaml"
                                    : why);
        } catch (IOException e) {
            LOG.warn("cannot read {}", log, e);
            why += ", and its log cannot be read";
        }
        return AccreteException.broken(why, "see " + log);
    }

    /** Copies and empties the log, since a running engine has it open. */
    private void rotateLog() {
        try {
            if (log.toFile().length() > LARGEST_LOG) {
                Files.copy(log, log.resolveSibling(log.getFileName() + ".1"), StandardCopyOption.REPLACE_EXISTING);
                Files.write(log, new byte[0]);
                logStart = 0;
            }
        } catch (IOException e) {
            LOG.warn("cannot rotate {}", log, e);
        }
    }

    @Override
    public void close() {
        // Through the handle, since Process would also close the input, and wait for a write that is blocked on it.
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}
