package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import dev.accrete.capture.SilenceTimer;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.binlog.BinlogReader;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Follows a binary log on a thread of its own. Any failure ends capture, since a reconnection inside a transaction is not safe. */
final class BinlogFollower {
    private BinlogFollower() {}

    /** Returns once the first event has come. */
    static void start(MySqlConnection server, Binlog.Place from, Consumer<Event> events) throws InterruptedException {
        Endpoint endpoint = server.endpoint();
        BinlogReader reader = new BinlogReader(server, from);
        CountDownLatch connected = new CountDownLatch(1);
        // The timer covers the login too, which has no time limit.
        SilenceTimer silence = new SilenceTimer(SilenceTimer.LOG_LIMIT);
        silence.restart();
        silence.endCaptureOnExpiry(endpoint + " has sent nothing of its binary log for a minute, not even a heartbeat");
        Threads.start("binlog", () -> {
            try {
                reader.follow(event -> {
                    silence.stop();
                    try {
                        events.accept(event);
                    } catch (RuntimeException | Error e) {
                        // At once, since the stream may now have half of the event.
                        EngineProcess.die(e);
                    }
                    silence.restart();
                    connected.countDown();
                });
                throw new IllegalStateException("the connection to " + endpoint + " was lost");
            } catch (RuntimeException | Error e) {
                EngineProcess.die(e);
            }
        });
        connected.await();
    }
}
