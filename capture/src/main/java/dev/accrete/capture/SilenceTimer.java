package dev.accrete.capture;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Measures how long capture has waited for a peer that sends nothing. It counts ticks and reads no clock, so that time
 * in which capture itself was stopped or starved of CPU is not blamed on the peer.
 */
public final class SilenceTimer {
    /** A source answers or sends a heartbeat every few seconds, so this much silence on its log is a frozen server. */
    public static final Duration LOG_LIMIT = Duration.ofSeconds(60);

    /** How long a peer may stay silent while it is {@link #seenBusy seen to be busy}. */
    static final Duration BUSY_LIMIT = Duration.ofHours(1);

    private final Duration limit;
    private final AtomicInteger sinceHeard = new AtomicInteger();
    private final AtomicInteger sinceSeenAlive = new AtomicInteger();
    private volatile boolean waiting;

    public SilenceTimer(Duration limit) {
        this.limit = limit;
    }

    /** Starts the ticks, and ends capture with this message once the limit is passed. */
    public void endCaptureOnExpiry(String message) {
        EngineProcess.repeat("silence", () -> {
            Threads.pause(Duration.ofSeconds(1));
            if (tick()) {
                throw AccreteException.broken(message, "check that it is not frozen, and the network to it");
            }
        });
    }

    /** Counts from zero: capture has begun to wait, or has just heard from the peer and waits for more. */
    public void restart() {
        sinceHeard.set(0);
        sinceSeenAlive.set(0);
        waiting = true;
    }

    /** Stops counting while capture does something else, which may itself block. */
    public void stop() {
        waiting = false;
    }

    /** Counts on from where it stopped. */
    public void resume() {
        waiting = true;
    }

    /** Gives the peer more time, because it was seen at work by other means. */
    public void seenBusy() {
        sinceSeenAlive.set(0);
    }

    public Duration silence() {
        return Duration.ofSeconds(sinceHeard.get());
    }

    /** Counts one second, and returns whether the peer has been silent for too long. */
    boolean tick() {
        return waiting
                && (sinceHeard.incrementAndGet() >= BUSY_LIMIT.toSeconds()
                        || sinceSeenAlive.incrementAndGet() >= limit.toSeconds());
    }
}
