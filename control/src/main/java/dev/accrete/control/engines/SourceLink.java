package dev.accrete.control.engines;

import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.generate.TopicSettings;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Servers;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.CaptureRequests.CaughtUp;
import dev.accrete.engine.JournalReader;
import dev.accrete.engine.rpc.RpcClient;
import dev.accrete.engine.threads.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The controller's side of one source: its topics, its capture process and its journal. */
public final class SourceLink implements AutoCloseable {
    private final String source;
    private final Access access;
    private final Kafka kafka;
    private final Consumer<String> progress;
    private final Supervisor capture;
    private final Object configuring = new Object();
    private final CompletableFuture<Void> journalExists = new CompletableFuture<>();
    private volatile List<ProjectTable> wanted;
    private volatile Journal journal = Journal.EMPTY;
    private volatile Instant markedAt = Instant.EPOCH;
    private volatile @Nullable AccreteException failure;
    private volatile boolean closed;
    private List<Object> configured = List.of();

    /** All that a capture process is started with, and has to be started again for. */
    public record Access(Servers servers, @Nullable String maskKey, int partitions) {
        public static Access of(Project project, String source) {
            return new Access(
                    project.servers(source),
                    project.maskKey(),
                    project.settings().topics().partitions());
        }

        @Override
        public String toString() {
            return servers.toString();
        }
    }

    public SourceLink(
            String source, Project project, List<ProjectTable> tables, Kafka kafka, Consumer<String> progress) {
        this.source = source;
        this.kafka = kafka;
        this.progress = progress;
        access = Access.of(project, source);
        wanted = tables;
        capture = new Supervisor(Engine.CAPTURE, "capture-" + source, project, progress, client -> {
            synchronized (configuring) {
                configured = List.of();
                configure(settings -> client.call(new CaptureRequests.Start(
                        source, access.servers, kafka.clientSettings(), access.maskKey, settings)));
            }
        });
        Threads.start("journal", this::readJournal);
    }

    public Access access() {
        return access;
    }

    public Journal journal() {
        return journal;
    }

    /** When capture last got any further. */
    public Instant markedAt() {
        return markedAt;
    }

    /** Capture gets these at the next {@link #catchUp}. */
    public void follow(List<ProjectTable> tables) {
        wanted = tables;
    }

    /** Completes when {@link #journal()} has all that the source has done until now. It outlasts restarts of capture. */
    public CompletableFuture<CaughtUp> catchUp(List<TableName> scan) {
        return CompletableFuture.supplyAsync(
                () -> {
                    while (!closed) {
                        try {
                            RpcClient client = capture.client();
                            synchronized (configuring) {
                                configure(settings -> client.call(new CaptureRequests.Follow(settings)));
                            }
                            CaughtUp caughtUp = client.call(
                                    new CaptureRequests.CatchUp(scan),
                                    notice -> progress.accept(source + ": " + notice.asText()));
                            while (!closed && serial(journal) < caughtUp.serial()) {
                                Threads.pause(Duration.ofMillis(10));
                            }
                            return caughtUp;
                        } catch (EngineDown e) {
                            Threads.pause(Duration.ofMillis(100));
                        }
                    }
                    throw new EngineDown("capture-" + source);
                },
                task -> Threads.start("catch-up", task));
    }

    public static long serial(Journal journal) {
        return journal.mark() == null ? 0 : journal.mark().serial();
    }

    public Optional<AccreteException> trouble(Instant since) {
        return Optional.ofNullable(failure).or(() -> capture.trouble(since));
    }

    private void configure(Consumer<List<CaptureSettings>> send) {
        List<ProjectTable> tables = wanted;
        List<TopicSettings> topics = tables.stream().map(ProjectTable::topic).toList();
        List<CaptureSettings> settings =
                tables.stream().map(ProjectTable::capture).toList();
        if (!configured.equals(List.of(topics, settings))) {
            kafka.ensure(source, topics);
            journalExists.complete(null);
            send.accept(settings);
            configured = List.of(topics, settings);
        }
    }

    private void readJournal() {
        journalExists.join();
        while (!closed) {
            try (JournalReader reader = new JournalReader(kafka.clientSettings(), source)) {
                journal = reader.readToEnd();
                failure = null;
                while (!closed) {
                    long before = serial(journal);
                    journal = reader.poll(Duration.ofMillis(500));
                    markedAt = serial(journal) == before ? markedAt : Instant.now();
                }
            } catch (RuntimeException e) {
                failure = AccreteException.from(e, "see the broker's log").about("the journal of " + source);
                Threads.pause(Duration.ofSeconds(1));
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        capture.close();
        journalExists.complete(null);
    }
}
