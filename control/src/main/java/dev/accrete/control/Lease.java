package dev.accrete.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.text.Json;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Request;
import dev.accrete.engine.rpc.RpcServer;
import dev.accrete.engine.threads.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The right to run a project's controller. The system takes it back from a process that ends in any way. */
public final class Lease implements AutoCloseable {
    private final Project project;
    private final FileChannel lock;
    private @Nullable Controller controller;
    private @Nullable ServerSocket listener;

    /** Where the holder listens. Only a user who can read the project's state has the token. */
    record Address(long process, int port, String token) {
        static Path file(Project project) {
            return project.state().resolve("controller.json");
        }
    }

    private Lease(Project project, FileChannel lock) {
        this.project = project;
        this.lock = lock;
    }

    /** Empty if another process holds it. */
    public static Optional<Lease> take(Project project) throws IOException {
        FileChannel channel = FileChannel.open(
                Files.createDirectories(project.state()).resolve("lease"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            return Optional.empty();
        }
        Files.deleteIfExists(Address.file(project));
        return Optional.of(new Lease(project, channel));
    }

    /** Whether a controller says that it is running. */
    public static boolean isTaken(Project project) {
        return Files.exists(Address.file(project));
    }

    /** Starts the controller, and answers other commands until the lease is closed. */
    public synchronized Controller start(Consumer<String> progress) throws IOException {
        Controller started = new Controller(project.root(), progress);
        controller = started;
        RpcServer server = new RpcServer("see the logs in " + project.state().resolve("logs"))
                .on(ControlRequests.Sync.class, (sync, notes) -> {
                    started.sync(sync.tables(), notes::accept);
                    return new Request.Done();
                })
                .on(
                        ControlRequests.Verify.class,
                        (verify, notes) -> new ControlRequests.Verified(
                                started.verify(verify.tables(), verify.repair(), notes::accept)))
                .on(ControlRequests.Offboard.class, (offboard, notes) -> {
                    started.offboard(offboard.tables(), notes::accept);
                    return new Request.Done();
                })
                .on(ControlRequests.Maintain.class, (maintain, notes) -> {
                    started.maintain(maintain.tables(), notes::accept);
                    return new Request.Done();
                })
                .on(MergeRequests.Query.class, (query, notes) -> {
                    started.query(query.sql(), notes::accept);
                    return new Request.Done();
                });
        ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        listener = socket;
        Address address = new Address(
                ProcessHandle.current().pid(),
                socket.getLocalPort(),
                UUID.randomUUID().toString());
        Threads.start("listen", () -> listen(socket, address, server));
        TextFiles.write(Address.file(project), Json.write(address), true);
        return started;
    }

    private static void listen(ServerSocket socket, Address address, RpcServer server) {
        try {
            while (true) {
                Socket caller = socket.accept();
                Threads.start("caller", () -> answer(caller, address, server));
            }
        } catch (IOException closed) {
            LoggerFactory.getLogger(Lease.class).debug("no longer listening", closed);
        }
    }

    private static void answer(Socket caller, Address address, RpcServer server) {
        try (caller) {
            byte[] token = address.token.getBytes(UTF_8);
            if (MessageDigest.isEqual(token, caller.getInputStream().readNBytes(token.length))) {
                server.serve(
                        new BufferedReader(new InputStreamReader(caller.getInputStream(), UTF_8)),
                        new PrintStream(caller.getOutputStream(), false, UTF_8));
            }
        } catch (IOException gone) {
            LoggerFactory.getLogger(Lease.class).debug("a caller has gone", gone);
        }
    }

    @Override
    public synchronized void close() {
        try (lock) {
            if (listener != null && !listener.isClosed()) {
                listener.close();
                Files.deleteIfExists(Address.file(project));
            }
            if (controller != null) {
                controller.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
