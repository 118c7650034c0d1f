package dev.accrete.system;

import dev.accrete.source.ScratchServer;
import java.util.ArrayDeque;
import java.util.Deque;

/** Ends what the tests started, newest first, when their JVM ends. Set KEEP_TEST_FILES to look at what they left. */
final class Cleanup {
    private static final Deque<AutoCloseable> STARTED = new ArrayDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::run));
    }

    private Cleanup() {}

    record Started(Process process) implements AutoCloseable {
        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }
    }

    static synchronized <T extends AutoCloseable> T later(T thing) {
        STARTED.push(thing);
        return thing;
    }

    private static synchronized void run() {
        for (AutoCloseable thing : STARTED) {
            try {
                if (thing instanceof Accrete
                        || thing instanceof ScratchServer
                        || thing instanceof Started
                        || System.getenv("KEEP_TEST_FILES") == null) {
                    thing.close();
                }
            } catch (Exception e) {
                System.err.println("could not clean up: " + e);
            }
        }
    }
}
