package dev.accrete.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.control.engines.ChildProcess;
import dev.accrete.control.engines.Engine;
import dev.accrete.control.engines.EngineDown;
import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Request;
import dev.accrete.engine.rpc.RpcClient;
import dev.accrete.engine.rpc.Timeouts;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.Folders;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets a request to the project's controller: to the one that is running, or else to one started for it. */
public final class ControllerClient {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerClient.class);
    private static final String STOPPED = "the controller was stopped";

    private ControllerClient() {}

    private static final class Gone extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** If the holder ends before it has answered, the request goes to the next one. Notes are lines of progress. */
    public static <R> R ask(Project project, Request<R> request, Consumer<String> progress) throws IOException {
        while (true) {
            Optional<Lease> own = Lease.take(project);
            if (own.isPresent()) {
                try (Lease lease = own.get()) {
                    Runtime.getRuntime().addShutdownHook(new Thread(lease::close));
                    lease.start(progress);
                    return askRunning(project, request, note -> {}).orElseThrow(ControllerClient::stopped);
                }
            }
            Optional<R> answer = askRunning(project, request, note -> progress.accept(note.asText()));
            if (answer.isPresent()) {
                return answer.get();
            }
            Threads.pause(Duration.ofMillis(200));
        }
    }

    /** Runs a query in the controller's Spark, which is warm, or else in one of its own. */
    public static void query(Project project, String sql, Consumer<JsonNode> lines) throws IOException {
        AtomicBoolean begun = new AtomicBoolean();
        MergeRequests.Query query = new MergeRequests.Query(sql);
        if (askRunning(project, query, lines.andThen(line -> begun.set(true))).isPresent()) {
            return;
        }
        if (begun.get()) {
            throw AccreteException.broken(STOPPED + " in the middle of the result", "run the query again");
        }
        project.existingLake()
                .orElseThrow(() -> AccreteException.usage("the lake is empty", "run `accrete sync` first"))
                .close();
        String name = "query-" + ProcessHandle.current().pid();
        try (ChildProcess spark = new ChildProcess(Engine.SPARK, name, "query", project)) {
            try {
                spark.client()
                        .call(new MergeRequests.Start(
                                project.catalog(), project.clusters().spark()));
                spark.client().call(query, lines);
            } catch (EngineDown died) {
                throw spark.awaitEnd().about("Spark");
            }
        } finally {
            Folders.delete(project.state().resolve(name));
        }
    }

    /** Empty if no controller is ready for requests. One that is frozen fails the command, since it keeps the lease. */
    private static <R> Optional<R> askRunning(Project project, Request<R> request, Consumer<JsonNode> notes) {
        try {
            Lease.Address address = Lease.Address.read(project);
            // After a kill the port may be some other program's by now.
            if (ProcessHandle.of(address.process()).isEmpty()) {
                return Optional.empty();
            }
            try (Socket socket = new Socket()) {
                RunningController controller = new RunningController(address);
                return Optional.of(controller.connect(socket).call(request, notes));
            }
        } catch (IOException | Gone e) {
            LOG.debug("no controller answers: {}", e.toString());
            return Optional.empty();
        } catch (AccreteException e) {
            if (e.getMessage().equals(STOPPED)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The holder of the lease, as the peer of one call. */
    private static final class RunningController implements RpcClient.Peer {
        private final Lease.Address address;
        private volatile @Nullable String abandonedBecause;

        RunningController(Lease.Address address) {
            this.address = address;
        }

        RpcClient connect(Socket socket) throws IOException {
            try {
                socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), address.port()), (int)
                        Timeouts.CONTROLLER.silence().toMillis());
            } catch (SocketTimeoutException e) {
                throw failure("it accepts no connection");
            }
            socket.setTcpNoDelay(true);
            socket.getOutputStream().write(address.token().getBytes(UTF_8));
            return new RpcClient(socket.getInputStream(), socket.getOutputStream(), Timeouts.CONTROLLER, this);
        }

        @Override
        public RuntimeException gone() {
            String why = abandonedBecause;
            return why == null ? new Gone() : failure(why);
        }

        @Override
        public AccreteException failure(String why) {
            return AccreteException.broken(
                    "the controller (process " + address.process() + "): " + why,
                    "resume it with `kill -CONT " + address.process() + "` or end it, then run the command again");
        }

        @Override
        public void abandon(String why) {
            abandonedBecause = why;
        }
    }

    static AccreteException stopped() {
        return AccreteException.broken(STOPPED, "run the command again");
    }
}
