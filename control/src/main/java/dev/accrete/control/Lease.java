package dev.accrete.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.text.Json;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Request;
import dev.accrete.engine.rpc.RpcServer;
import dev.accrete.engine.rpc.Timeouts;
import dev.accrete.engine.threads.Threads;
import java.io.IOException;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The right to run a project's controller. The system takes it back from a process that ends in any way. */
public final class Lease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

    private final Project project;
    private final FileChannel lock;
    private volatile @Nullable Controller controller;
    private volatile @Nullable ServerSocket listener;

    /** Absent while the controller starts or stops. Callers are then turned away, which tells them that it is alive. */
    private volatile @Nullable RpcServer serving;

    /** Where the holder listens. Only a user who can read the project's state has the token. */
    record Address(long process, int port, String token) {
        /** Exists while the controller is ready for requests. */
        static Path file(Project project) {
            return project.state().resolve("controller.json");
        }

        /** Exists while the controller starts and stops too, so that a caller can tell a slow one from a frozen one. */
        static Path holderFile(Project project) {
            return project.state().resolve("holder.json");
        }

        static Address read(Project project) throws IOException {
            Path file = Files.exists(file(project)) ? file(project) : holderFile(project);
            return Json.read(Files.readString(file), Address.class);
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
        Files.deleteIfExists(Address.holderFile(project));
        return Optional.of(new Lease(project, channel));
    }

    /** Whether a controller says that it is running. */
    public static boolean isTaken(Project project) {
        return Files.exists(Address.file(project));
    }

    /** Starts the controller, and answers other commands until the lease is closed. */
    public Controller start(Consumer<String> progress) throws IOException {
        ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        listener = socket;
        Address address = new Address(
                ProcessHandle.current().pid(),
                socket.getLocalPort(),
                UUID.randomUUID().toString());
        Threads.start("listen", () -> listen(socket, address));
        TextFiles.write(Address.holderFile(project), Json.write(address), true);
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
                .on(
                        ControlRequests.Complete.class,
                        (complete, notes) -> new ControlRequests.Clocks(started.complete(complete.tables())))
                .on(ControlRequests.Tag.class, (tag, notes) -> new ControlRequests.Tagged(started.tag(tag)))
                .on(MergeRequests.Query.class, (query, notes) -> {
                    started.query(query.sql(), notes::accept);
                    return new Request.Done();
                });
        serving = server;
        TextFiles.write(Address.file(project), Json.write(address), true);
        return started;
    }

    private void listen(ServerSocket socket, Address address) {
        while (!socket.isClosed()) {
            try {
                Socket caller = socket.accept();
                Threads.start("caller", () -> answer(caller, address));
            } catch (IOException e) {
                LOG.atLevel(socket.isClosed() ? Level.DEBUG : Level.WARN)
                        .log("cannot accept a command: {}", e.toString());
                Threads.pause(Timeouts.CONTROLLER.tick());
            }
        }
    }

    private void answer(Socket caller, Address address) {
        try (caller) {
            byte[] token = address.token.getBytes(UTF_8);
            caller.setTcpNoDelay(true);
            caller.setSoTimeout((int) Timeouts.CONTROLLER.silence().toMillis());
            boolean known = MessageDigest.isEqual(token, caller.getInputStream().readNBytes(token.length));
            RpcServer server = serving;
            if (known && server != null) {
                // From here on the caller's heartbeats show that it is alive.
                caller.setSoTimeout(0);
                server.serve(
                        caller.getInputStream(),
                        caller.getOutputStream(),
                        Timeouts.CONTROLLER,
                        silence -> hangUp(caller));
            }
        } catch (IOException gone) {
            LOG.debug("a caller has gone", gone);
        }
    }

    private static void hangUp(Socket caller) {
        LOG.warn("hanging up on a command that does not respond");
        try {
            caller.close();
        } catch (IOException e) {
            LOG.warn("cannot close the socket of that command", e);
        }
    }

    @Override
    public synchronized void close() {
        if (!lock.isOpen()) {
            return;
        }
        serving = null;
        ServerSocket socket = listener;
        try (lock;
                socket) {
            Files.deleteIfExists(Address.file(project));
            Optional.ofNullable(controller).ifPresent(Controller::close);
            Files.deleteIfExists(Address.holderFile(project));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
