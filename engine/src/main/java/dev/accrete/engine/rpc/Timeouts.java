package dev.accrete.engine.rpc;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;

/**
 * How long one process waits for another. Each time is counted in ticks that the waiting process has lived through,
 * so that a process that was itself frozen or suspended does not blame its peer.
 *
 * @param tick how often each side sends a heartbeat and looks at its timers
 * @param startup how long a peer may take to send its first line
 * @param silence how long a peer may send nothing after that
 * @param stop how long a cancelled request may take to end
 * @param deadline how long a request may go without an answer or progress
 */
public record Timeouts(
        Duration tick, Duration startup, Duration silence, Duration stop, Function<Request<?>, Duration> deadline) {
    /** How long a request may go without an answer or progress, unless its type says otherwise. Also the longest wait for an engine to start. */
    public static final Duration DEADLINE = Duration.ofMinutes(5);

    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final Duration STOP = Duration.ofSeconds(90);

    /** For an engine, whose JVM can be slow to start on a busy machine. */
    public static final Timeouts ENGINE = new Timeouts(TICK, Duration.ofMinutes(2), SILENCE, STOP, Request::deadline);

    /** For the controller's socket. A command may take any time, since each step behind it has its own deadline. */
    public static final Timeouts CONTROLLER =
            new Timeouts(TICK, SILENCE, SILENCE, STOP, request -> ChronoUnit.MILLENNIA.getDuration());

    boolean isOver(long ticks, Duration limit) {
        return tick.multipliedBy(ticks).compareTo(limit) >= 0;
    }
}
