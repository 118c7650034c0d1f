package dev.accrete.capture;

import dev.accrete.capture.mysql.MySqlLog;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.CaptureRequests.CaughtUp;
import dev.accrete.engine.CaptureRequests.Unreadable;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.JournalReader;
import dev.accrete.engine.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ties a source's log to its stream, and answers the controller. */
final class Capture {
    private static final Logger LOG = LoggerFactory.getLogger(Capture.class);
    private static final Duration TICK = Duration.ofMillis(25);
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(5);

    private final ChangeStream stream;
    private final SourceLog log;

    private Capture(ChangeStream stream, SourceLog log) {
        this.stream = stream;
        this.log = log;
    }

    static Capture start(CaptureRequests.Start request) throws Exception {
        // The publisher comes first: it ends what an earlier one left open, which settles the journal.
        Publisher publisher = new Publisher(request.kafka(), request.source());
        Journal journal;
        try (JournalReader reader = new JournalReader(request.kafka(), request.source())) {
            journal = reader.readToEnd();
        }
        ChangeStream stream = new ChangeStream(publisher, journal, request.tables(), request.maskKey());
        SourceLog log = switch (request.endpoint().dialect()) {
            case MYSQL -> new MySqlLog(request.source(), request.endpoint());
        };
        log.start(stream);
        Capture capture = new Capture(stream, log);
        repeat(TICK, () -> stream.exclusively(stream::settle));
        repeat(BETWEEN_ATTEMPTS, () -> capture.sight(stream.unknownTables()));
        return capture;
    }

    void follow(List<CaptureSettings> tables) {
        stream.exclusively(() -> stream.follow(tables));
        sight(stream.unknownTables());
    }

    CaughtUp catchUp(List<TableName> scan) {
        List<Unreadable> unreadable = sight(scan);
        CompletableFuture<Long> serial = new CompletableFuture<>();
        stream.exclusively(() -> stream.markAt(log.end(), serial));
        return new CaughtUp(serial.join(), unreadable);
    }

    private List<Unreadable> sight(List<TableName> tables) {
        List<Unreadable> unreadable = new ArrayList<>();
        for (TableName table : tables) {
            try {
                // The stream waits meanwhile, so that it cannot pass the place of the sighting.
                stream.exclusively(() -> stream.expect(log.sight(table)));
            } catch (RuntimeException e) {
                LOG.warn("cannot read {} in the catalog", table, e);
                AccreteException told = AccreteException.from(e, "check the source");
                unreadable.add(new Unreadable(table, told.getMessage(), told.help()));
            }
        }
        return unreadable;
    }

    private static void repeat(Duration pause, Runnable task) {
        Threads.start("capture", () -> {
            try {
                while (true) {
                    task.run();
                    Threads.pause(pause);
                }
            } catch (RuntimeException e) {
                EngineProcess.die(e);
            }
        });
    }
}
