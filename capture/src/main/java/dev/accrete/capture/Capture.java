package dev.accrete.capture;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Servers;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.CaptureRequests.CaughtUp;
import dev.accrete.engine.CaptureRequests.Unreadable;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.JournalReader;
import dev.accrete.engine.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Ties a source's log to its stream, and answers the controller. */
final class Capture {

    /** For a mark that is due after the log has fallen silent. A transaction's end and a request need not wait for it. */
    private static final Duration TICK = Duration.ofMillis(250);

    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(5);

    private final Publisher publisher;
    private final ChangeStream stream;
    private final SourceLog log;
    private final Queue<String> notices;

    private Capture(Publisher publisher, ChangeStream stream, SourceLog log, Queue<String> notices) {
        this.publisher = publisher;
        this.notices = notices;
        this.stream = stream;
        this.log = log;
    }

    static Capture start(CaptureRequests.Start request) throws Exception {
        // The publisher starts first, because it ends any Kafka transaction that an earlier one left open in the
        // journal.
        Publisher publisher = new Publisher(request.kafka(), request.source());
        publisher.limitEvents(request.largestEvent());
        Journal journal;
        try (JournalReader reader = new JournalReader(request.kafka(), request.source())) {
            journal = reader.readToEnd();
        }
        ChangeStream stream = new ChangeStream(publisher, journal, request.tables(), request.maskKey());
        Queue<String> notices = new ConcurrentLinkedQueue<>();
        Servers servers = request.servers();
        SourceLog log = CaptureConnector.of(servers.primary().dialect()).log(servers, stream, notices::add);
        log.start();
        repeat(TICK, () -> stream.exclusively(stream::settle));
        repeat(BETWEEN_ATTEMPTS, () -> log.tend(stream.unknownTables()));
        return new Capture(publisher, stream, log, notices);
    }

    void limit(CaptureRequests.Limit limit) {
        publisher.limitEvents(limit.largestEvent());
    }

    void follow(CaptureRequests.Follow tables) {
        stream.exclusively(() -> stream.follow(tables));
        log.sight(stream.unknownTables());
    }

    CaughtUp catchUp(List<TableName> scan, Consumer<Object> notes) {
        List<Unreadable> unreadable = log.sight(scan);
        Position end = log.end();
        CompletableFuture<Long> serial = new CompletableFuture<>();
        stream.exclusively(() -> {
            stream.markAt(end, serial);
            stream.settle();
        });
        CaughtUp answer = new CaughtUp(serial.join(), unreadable);
        Stream.generate(notices::poll).takeWhile(Objects::nonNull).forEach(notes);
        return answer;
    }

    private static void repeat(Duration pause, Runnable task) {
        EngineProcess.repeat("capture", () -> {
            task.run();
            Threads.pause(pause);
        });
    }
}
