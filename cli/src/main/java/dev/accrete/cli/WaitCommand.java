package dev.accrete.cli;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.ControlRequests;
import dev.accrete.control.ControllerClient;
import dev.accrete.control.project.Project;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.text.Span;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.BaseTable;
import dev.accrete.plan.facts.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "wait",
        description = {
            "Returns once base tables have every transaction that their source committed before a time.",
            "Exits 1 if a table is held before that time, and 3 when the timeout is up."
        },
        footer = "  accrete wait shop.orders --through 2026-03-01T00:00:00+01:00")
final class WaitCommand implements Callable<Integer> {
    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    @Parameters(paramLabel = "TABLE", arity = "1..*")
    List<String> patterns = List.of();

    @Option(names = "--through", required = true, paramLabel = "TIME", description = "ISO 8601 with an offset, or now.")
    String through = "";

    @Option(names = "--timeout", paramLabel = "SPAN", description = "30m if it is not given.")
    String timeout = "30m";

    /** By source. For `now` it is that source's own time, once it has been asked. */
    private final Map<String, Instant> wanted = new HashMap<>();

    @Override
    public Integer call() {
        Instant deadline = Instant.now().plus(Span.parse(timeout).duration());
        Project project = Main.project();
        List<ProjectTable> tables = Main.onboarded(patterns);
        if (!through.equalsIgnoreCase("now")) {
            Instant time = parse(through);
            tables.forEach(table -> wanted.put(table.id().source(), time));
        }
        List<ProjectTable> behind = behind(project, tables);
        while (!behind.isEmpty()) {
            Map<String, Instant> clocks = complete(project, behind, deadline);
            clocks.forEach(wanted::putIfAbsent);
            behind = behind(project, behind);
            List<TableStatus> stuck = stuck(behind);
            if (!stuck.isEmpty()) {
                StatusCommand.print(stuck);
                return StatusCommand.exitCode(stuck);
            }
            if (!behind.isEmpty()) {
                pause(clocks, deadline);
            }
        }
        Terminal.result(
                Terminal.count(tables.size(), "table") + " complete through " + Collections.min(wanted.values()));
        return 0;
    }

    private static Instant parse(String text) {
        try {
            return OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant();
        } catch (DateTimeParseException e) {
            throw AccreteException.usage(
                    "--through is '" + text + "'",
                    "write now, or a time with its offset from UTC, such as 2026-03-01T00:00:00Z or 2026-03-01T00:00+01:00");
        }
    }

    private List<ProjectTable> behind(Project project, List<ProjectTable> tables) {
        return project.existingLake()
                .map(lake -> {
                    try (lake) {
                        return tables.stream()
                                .filter(table -> lake.find(table.lakeName())
                                        .map(BaseTable::new)
                                        .filter(base -> base.outsideChange().isEmpty())
                                        .map(BaseTable::completeThrough)
                                        .orElse(Instant.EPOCH)
                                        .isBefore(wanted.getOrDefault(table.id().source(), Instant.MAX)))
                                .toList();
                    }
                })
                .orElse(tables);
    }

    private List<TableStatus> stuck(List<ProjectTable> behind) {
        List<String> labels =
                behind.stream().map(table -> table.config().label()).toList();
        return StatusCommand.read(patterns).stream()
                .filter(table ->
                        labels.contains(table.name()) && (table.state() == State.HELD || table.state() == State.FAILED))
                .toList();
    }

    /** Has the tables merge now. Returns each source's time, unless it could not be read. */
    private Map<String, Instant> complete(Project project, List<ProjectTable> tables, Instant deadline) {
        List<TableId> ids = tables.stream().map(ProjectTable::id).toList();
        CompletableFuture<ControlRequests.Clocks> answer = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return ControllerClient.ask(project, new ControlRequests.Complete(ids), Terminal::progress);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> Threads.start("wait", task));
        if (!Threads.await(answer::isDone, Duration.between(Instant.now(), deadline))) {
            throw timeIsUp();
        }
        Map<String, Instant> clocks = new HashMap<>();
        Threads.join(answer).bySource().forEach((source, time) -> clocks.put(source, Instant.parse(time)));
        clocks.values().removeIf(Instant.EPOCH::equals);
        return clocks;
    }

    /** Until the time has come in a source, or for a moment if it has. */
    private void pause(Map<String, Instant> clocks, Instant deadline) {
        Duration ahead = clocks.entrySet().stream()
                .map(clock -> Duration.between(clock.getValue(), requireNonNull(wanted.get(clock.getKey()))))
                .reduce(LONGEST_PAUSE, (one, other) -> Collections.min(List.of(one, other)));
        Duration left = Duration.between(Instant.now(), deadline);
        Duration pause = Collections.max(List.of(ahead, SHORTEST_PAUSE));
        if (pause.compareTo(left) >= 0) {
            Threads.pause(left.isNegative() ? Duration.ZERO : left);
            throw timeIsUp();
        }
        Threads.pause(pause);
    }

    private AccreteException timeIsUp() {
        return AccreteException.broken(
                String.join(" ", patterns) + " is not complete through " + through + " after " + timeout,
                "`accrete status` says what it is doing; --timeout waits longer");
    }
}
