package dev.accrete.control.engines;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.engine.IngestRetry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each table wants Flink to run and what Flink runs, and from these, which jobs to restart and when. It has no
 * I/O and no clock: {@link Ingestion} takes the steps, and tells how they went.
 */
final class Deployments {
    /** A job reads nothing while it restarts, so it is left alone for this long afterwards. */
    static final Duration LEAST_RUN = Duration.ofSeconds(4);

    /** For how long a restart waits while more requests keep coming. */
    static final Duration GATHERING = Duration.ofSeconds(3);

    private final Map<TableId, Code> requested = new HashMap<>();
    private final Map<TableId, Running> running = new HashMap<>();

    /** Tables that are in no job, because their code, topic or CDC table could not be made ready. */
    private final Map<TableId, IngestRetry> leftOut = new HashMap<>();

    /** Tables for which Flink does not run what is requested. Kept up to date, so that idle tables cost nothing. */
    private final Set<TableId> outdated = new HashSet<>();

    /** Tables whose job must restart at once. */
    private final Set<TableId> stale = new HashSet<>();

    /** The tables of the restart that is under way, and those of them that were stale. */
    private final Set<TableId> starting = new HashSet<>();

    private final Set<TableId> startingStale = new HashSet<>();

    private Map<String, String> failuresByTopic = Map.of();
    private boolean allStale = true;
    private boolean changedSinceLastStep;
    private Instant restartAfter = Instant.EPOCH;

    /** Unless {@code mayAlterCdc}, the code runs only if the CDC table fits it already, and events are kept raw if not. */
    record Code(ProjectTable table, boolean mayAlterCdc) {
        String job() {
            return requireNonNullElse(table.config().sink().job(), "tables");
        }

        boolean hasFilesAndJobOf(Code other) {
            return table.files().equals(other.table.files()) && job().equals(other.job());
        }
    }

    /** What became of the attempt to make a table ready for a job. */
    sealed interface Outcome {
        Code code();
    }

    /** {@code typed} is whether the transform runs, and {@code partitions} how many the topic had. */
    record Running(Code code, String topic, int partitions, boolean typed) implements Outcome {
        boolean satisfies(Code wanted) {
            return code.hasFilesAndJobOf(wanted) && (typed || code.mayAlterCdc || !wanted.mayAlterCdc);
        }
    }

    record Refused(Code code, String cause) implements Outcome {}

    sealed interface Step {}

    /** Stop these jobs, or {@code all} of the project's, and submit them with these tables. */
    record Restart(boolean all, Map<String, List<Code>> jobs) implements Step {}

    /** See whether these tables can be made ready now, with no job stopped for it. */
    record Probe(List<Code> tables) implements Step {}

    synchronized void request(Code code) {
        TableId id = code.table.id();
        Code before = requested.put(id, code);
        if (before == null || before.mayAlterCdc != code.mayAlterCdc || !before.hasFilesAndJobOf(code)) {
            leftOut.replace(id, IngestRetry.NONE);
            compare(id);
            changedSinceLastStep |= outdated.contains(id);
        }
    }

    synchronized void remove(TableId id) {
        requested.remove(id);
        leftOut.remove(id);
        stale.remove(id);
        compare(id);
        changedSinceLastStep |= outdated.contains(id);
    }

    private void compare(TableId id) {
        Code wanted = requested.get(id);
        Running now = running.get(id);
        if (now == null ? wanted == null || leftOut.containsKey(id) : wanted != null && now.satisfies(wanted)) {
            outdated.remove(id);
        } else {
            outdated.add(id);
        }
    }

    synchronized void restartAll() {
        allStale = true;
    }

    /** A table that is in no job disturbs none: it reads its CDC table afresh when it joins one. */
    synchronized void restart(TableId id) {
        if (requested.containsKey(id) && isReading(id)) {
            stale.add(id);
        }
    }

    synchronized void requirePartition(String topic, int partition) {
        running.forEach((id, table) -> {
            if (table.topic.equals(topic) && partition >= table.partitions) {
                restart(id);
            }
        });
    }

    synchronized boolean isReading(TableId id) {
        return running.containsKey(id) || starting.contains(id);
    }

    synchronized Ingestion.Status status(TableId id) {
        Code wanted = requested.get(id);
        if (wanted == null) {
            return new Ingestion.Status(null, false, false, null);
        }
        Running now =
                outdated.contains(id) || stale.contains(id) || startingStale.contains(id) ? null : running.get(id);
        String cause = now != null
                ? failuresByTopic.get(now.topic)
                : leftOut.getOrDefault(id, IngestRetry.NONE).lastingCause().orElse(null);
        return new Ingestion.Status(wanted.table, wanted.mayAlterCdc, now != null && cause == null, failure(cause));
    }

    private static @Nullable AccreteException failure(@Nullable String cause) {
        return cause == null
                ? null
                : AccreteException.broken(
                        "its events cannot be written to its CDC table: " + cause,
                        "check the table's topic and CDC table; it is tried again by itself, and Flink's log has more");
    }

    /** Notes which tables the jobs have set aside. A job tries those again by itself. */
    synchronized void reported(Map<String, String> causesByTopic) {
        failuresByTopic = causesByTopic;
    }

    /** Whether there will be no step until something is asked for. */
    synchronized boolean isSettled() {
        return !allStale && stale.isEmpty() && outdated.isEmpty() && leftOut.isEmpty();
    }

    synchronized Optional<Step> next(Instant now) {
        boolean gathered = !changedSinceLastStep || now.isAfter(restartAfter.plus(GATHERING));
        changedSinceLastStep = false;
        if (allStale || !stale.isEmpty() || (!outdated.isEmpty() && now.isAfter(restartAfter) && gathered)) {
            return Optional.of(beginRestart());
        }
        if (outdated.isEmpty() && restartAfter.isBefore(now)) {
            restartAfter = now;
        }
        List<Code> due = leftOut.entrySet().stream()
                .filter(table -> table.getValue().isDue(now))
                .map(table -> requested.get(table.getKey()))
                .toList();
        return due.isEmpty() ? Optional.empty() : Optional.of(new Probe(due));
    }

    private Restart beginRestart() {
        Map<String, List<Code>> jobs = new HashMap<>();
        Stream.of(outdated, stale, allStale ? running.keySet() : Set.<TableId>of())
                .flatMap(Set::stream)
                .flatMap(id -> Stream.concat(
                        Stream.ofNullable(requested.get(id)),
                        Stream.ofNullable(running.get(id)).map(Running::code)))
                .forEach(code -> jobs.putIfAbsent(code.job(), new ArrayList<>()));
        requested.forEach((id, code) -> {
            List<Code> job = jobs.get(code.job());
            if (job != null && !leftOut.containsKey(id)) {
                job.add(code);
                starting.add(id);
            }
        });
        Restart restart = new Restart(allStale, jobs);
        allStale = false;
        startingStale.addAll(stale);
        stale.clear();
        return restart;
    }

    synchronized void restarted(Restart restart, List<Outcome> outcomes, Instant now) {
        Set<TableId> affected = new HashSet<>(running.keySet());
        running.values().removeIf(table -> restart.jobs.containsKey(table.code.job()));
        failuresByTopic = new HashMap<>(failuresByTopic);
        for (Outcome outcome : outcomes) {
            TableId id = outcome.code().table.id();
            affected.add(id);
            if (outcome instanceof Running table) {
                running.put(id, table);
                failuresByTopic.remove(table.topic);
            } else if (outcome instanceof Refused refused) {
                leaveOut(refused, now);
            }
        }
        affected.forEach(this::compare);
        starting.clear();
        startingStale.clear();
        restartAfter = running.isEmpty() ? now : now.plus(LEAST_RUN);
    }

    synchronized void probed(List<Outcome> outcomes, Instant now) {
        for (Outcome outcome : outcomes) {
            TableId id = outcome.code().table.id();
            if (outcome instanceof Refused refused) {
                leaveOut(refused, now);
            } else {
                leftOut.remove(id);
            }
            compare(id);
        }
    }

    private void leaveOut(Refused refused, Instant now) {
        TableId id = refused.code.table.id();
        stale.remove(id);
        // The table may have been removed, or have asked for other code, while the step was under way.
        Code wanted = requested.get(id);
        if (wanted != null) {
            IngestRetry retry = leftOut.getOrDefault(id, IngestRetry.NONE);
            leftOut.put(id, wanted.hasFilesAndJobOf(refused.code) ? retry.failed(refused.cause, now) : retry);
        }
    }
}
