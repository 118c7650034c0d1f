package dev.accrete.source;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that notices a frozen server. A login or a query must be answered within {@link #ANSWER_LIMIT}. A
 * statement or a streamed read may rightly be silent for longer, so while it waits a new login probes the server.
 */
public abstract class WatchedConnection extends SqlConnection {
    /** Each subclass gives this to its driver as the socket's timeout. */
    protected static final Duration ANSWER_LIMIT = Duration.ofSeconds(45);

    /** Ends a long statement whose own session is stuck on a server that still takes logins. */
    private static final Duration LONG_STATEMENT_LIMIT = Duration.ofHours(1);

    private static final long SECONDS_BETWEEN_PROBES = 10;
    private static final Logger LOG = LoggerFactory.getLogger(WatchedConnection.class);
    private static final ScheduledThreadPoolExecutor PROBES = new ScheduledThreadPoolExecutor(8, task -> {
        Thread thread = new Thread(task, "source-probe");
        thread.setDaemon(true);
        return thread;
    });

    static {
        PROBES.setRemoveOnCancelPolicy(true);
    }

    /** Set once the server has failed to answer, after which the driver only says that the connection is closed. */
    private volatile boolean unanswered;

    protected WatchedConnection(Endpoint endpoint, Connection connection) {
        super(endpoint, connection);
    }

    /** Opens another connection to the same server. */
    protected abstract Connection logInAgain() throws SQLException;

    @Override
    public void execute(String sql) {
        runLong(() -> super.execute(sql));
    }

    /** Runs a statement that never takes long, under the same limit as a query. */
    protected final void executeShort(String sql) {
        super.execute(sql);
    }

    /** Runs a request that may take longer than {@link #ANSWER_LIMIT}. */
    protected final void runLong(Runnable request) {
        Watch watch = new Watch();
        try {
            request.run();
        } finally {
            watch.end();
        }
    }

    @Override
    public Iterator<Map<String, @Nullable Object>> stream(String sql, int fetchSize, Function<String, Cell> cells) {
        Watch watch = new Watch();
        Iterator<Map<String, @Nullable Object>> rows;
        try {
            rows = super.stream(sql, fetchSize, cells);
        } catch (RuntimeException e) {
            watch.end();
            throw e;
        }
        watch.progress(rows.hasNext());
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return rows.hasNext();
            }

            @Override
            public Map<String, @Nullable Object> next() {
                Map<String, @Nullable Object> row = rows.next();
                watch.progress(rows.hasNext());
                return row;
            }
        };
    }

    @Override
    public RuntimeException failure(SQLException e) {
        if (isUnanswered(e)) {
            unanswered = true;
        }
        return unanswered ? noAnswer(endpoint()) : super.failure(e);
    }

    /** What to tell the user of a login that failed for another reason than the account. */
    protected static AccreteException loginFailure(Endpoint endpoint, SQLException e) {
        return isUnanswered(e) ? noAnswer(endpoint) : unreachable(endpoint, e);
    }

    private static boolean isUnanswered(Throwable failure) {
        return failure instanceof SocketTimeoutException
                || failure instanceof NoRouteToHostException
                || (failure.getCause() != null && isUnanswered(failure.getCause()));
    }

    private static AccreteException noAnswer(Endpoint endpoint) {
        return AccreteException.broken(
                "cannot reach " + endpoint + ": it does not answer",
                "check the host, the port and the network, and that the server is not frozen or overloaded");
    }

    /** Lifts the answer limit for one long request, and aborts the connection if a probe gets no answer either. */
    private final class Watch {
        private final int usualLimit;
        private final ScheduledFuture<?> probes;
        private volatile boolean progressed;
        private volatile boolean ended;

        Watch() {
            try {
                usualLimit = jdbc().getNetworkTimeout();
                jdbc().setNetworkTimeout(Runnable::run, (int) LONG_STATEMENT_LIMIT.toMillis());
            } catch (SQLException e) {
                throw failure(e);
            }
            probes = PROBES.scheduleWithFixedDelay(
                    this::check, SECONDS_BETWEEN_PROBES, SECONDS_BETWEEN_PROBES, TimeUnit.SECONDS);
        }

        void progress(boolean moreToCome) {
            if (!moreToCome) {
                end();
            } else if (!progressed) {
                progressed = true;
            }
        }

        void end() {
            ended = true;
            probes.cancel(false);
            try {
                if (!jdbc().isClosed()) {
                    jdbc().setNetworkTimeout(Runnable::run, usualLimit);
                }
            } catch (SQLException e) {
                throw failure(e);
            }
        }

        private void check() {
            try {
                if (jdbc().isClosed()) {
                    // A reader may close the connection before the last row.
                    end();
                } else if (!progressed && !answersLogin() && !progressed && !ended) {
                    unanswered = true;
                    jdbc().abort(Runnable::run);
                }
                progressed = false;
            } catch (SQLException | RuntimeException e) {
                LOG.warn("could not probe {}", endpoint(), e);
            }
        }

        private boolean answersLogin() {
            try {
                logInAgain().close();
                return true;
            } catch (SQLException e) {
                LOG.warn("a probe of {} failed: {}", endpoint(), e.getMessage());
                // A refusal, such as one for too many connections, shows that the server is alive.
                return !isUnanswered(e);
            }
        }
    }
}
