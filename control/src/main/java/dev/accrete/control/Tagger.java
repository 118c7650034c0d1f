package dev.accrete.control;

import static java.util.stream.Collectors.groupingBy;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.TablePatterns;
import dev.accrete.control.project.TextFiles;
import dev.accrete.control.schedule.TableWorker;
import dev.accrete.control.table.OwnerThread;
import dev.accrete.control.table.Services;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.TagSchedule;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Span;
import dev.accrete.core.text.StoredFormat;
import dev.accrete.lake.Lake;
import dev.accrete.lake.SharedTag;
import dev.accrete.plan.facts.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings tables of one source to the same transaction's end, and tags them there: for a command, or on a schedule. */
final class Tagger implements AutoCloseable {
    /** It is written before the first table is tagged, so that the next start can finish after a kill. */
    private static final String UNFINISHED = ".accrete/tag.json";

    /** For how long tables are kept at one mark. A read of the source needs later ones, and waits meanwhile. */
    private static final Duration LONGEST_STAY = Duration.ofMinutes(5);

    private static final int MOST_ATTEMPTS = 5;

    private final Services services;
    private final ProjectWatcher watcher;
    private final Waits waits;
    private final Consumer<List<TableId>> sync;
    private final BooleanSupplier hasLease;
    private final OwnerThread thread = new OwnerThread("tags");
    /** The last tag that each schedule has given all its tables. */
    private final Map<TagSchedule, String> made = new HashMap<>();

    Tagger(
            Services services,
            ProjectWatcher watcher,
            Waits waits,
            Consumer<List<TableId>> sync,
            BooleanSupplier hasLease,
            Consumer<AccreteException> report) {
        this.services = services;
        this.watcher = watcher;
        this.waits = waits;
        this.sync = sync;
        this.hasLease = hasLease;
        thread.repeat(Duration.ofSeconds(2), this::tagIfDue, report);
    }

    /** It comes before any table's step at a start, so no snapshot has expired since. */
    static void finishInterrupted(Project project, Lake lake, Consumer<String> progress) {
        TextFiles.read(project.root(), UNFINISHED, Integer.MAX_VALUE).ifPresent(text -> {
            StoredFormat.UNFINISHED_TAG.requireKnownIn(text, UNFINISHED);
            SharedTag tag = Json.read(text, SharedTag.class);
            if (!finish(project, lake, tag)) {
                progress.accept("no table has the tag " + tag.name() + ", since one of them has lost its snapshot");
            }
        });
    }

    private static boolean finish(Project project, Lake lake, SharedTag tag) {
        boolean tagged = tag.apply(lake);
        try {
            Files.delete(project.root().resolve(UNFINISHED));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return tagged;
    }

    /** Returns the tables that are not current, if there are any, and then nothing is tagged. */
    List<TableId> tag(ControlRequests.Tag request) {
        List<TableId> notCurrent = new ArrayList<>();
        thread.run(() -> notCurrent.addAll(tagNow(request)));
        return notCurrent;
    }

    private void tagIfDue() {
        if (!hasLease.getAsBoolean()) {
            return;
        }
        finishInterrupted(watcher.project(), services.lake(), services.progress());
        List<String> missed = new ArrayList<>();
        for (TagSchedule schedule : watcher.project().settings().tags()) {
            schedule.dueAt(Instant.now())
                    .filter(name -> !name.equals(made.get(schedule)))
                    .ifPresent(name -> {
                        List<TableId> notCurrent = tagAll(schedule, name);
                        notCurrent.forEach(table ->
                                missed.add(table + " is not current, so it and its group lack the tag " + name));
                        if (notCurrent.isEmpty()) {
                            made.put(schedule, name);
                        }
                    });
        }
        if (!missed.isEmpty()) {
            throw AccreteException.broken(
                    missed.get(0), "see `accrete status`. It is tried again for " + Span.roughly(TagSchedule.LATEST));
        }
    }

    /** Each source has its own moment. After a restart, its tables may have the tag already. */
    private List<TableId> tagAll(TagSchedule schedule, String name) {
        Settings settings = watcher.project().settings();
        return watcher.scheduler().tables().stream()
                .filter(table -> TablePatterns.matches(settings, schedule.tables(), table.id()))
                .collect(groupingBy(table -> table.id().source()))
                .values()
                .stream()
                .filter(tables -> tables.stream().noneMatch(table -> has(table, name)))
                .flatMap(tables -> tables.stream()
                                .anyMatch(table -> table.activity().state() == State.HELD)
                        ? notCurrent(tables).stream()
                        : tagNow(new ControlRequests.Tag(
                                        tables.stream().map(TableWorker::id).toList(), name, schedule.keepFor()))
                                .stream())
                .toList();
    }

    private boolean has(TableWorker table, String tag) {
        return services.lake()
                .find(table.inputs().table().lakeName())
                .filter(found -> found.refs().containsKey(tag))
                .isPresent();
    }

    private List<TableId> tagNow(ControlRequests.Tag request) {
        finishInterrupted(watcher.project(), services.lake(), services.progress());
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            sync.accept(request.tables());
            List<TableWorker> tables =
                    request.tables().stream().map(this::worker).toList();
            tables.stream().filter(table -> has(table, request.name())).forEach(table -> {
                throw AccreteException.usage(
                        table.inputs().table().config().label() + " has the tag " + request.name() + " already",
                        "choose another name");
            });
            if (tables.stream()
                    .map(table -> table.activity().state())
                    .anyMatch(List.of(State.HELD, State.FAILED, State.IN_REVIEW)::contains)) {
                return notCurrent(tables);
            }
            try {
                if (bringToOneMark(tables) && commit(request, tables)) {
                    return List.of();
                }
            } finally {
                tables.forEach(table -> table.commands().limitTo(null));
                watcher.scheduler().wake();
            }
        }
        throw AccreteException.broken(
                "the tables did not come to rest together for the tag " + request.name(),
                "try again when no migration or rebuild is under way");
    }

    private TableWorker worker(TableId id) {
        return watcher.tablesOf(id.source()).stream()
                .filter(table -> table.id().equals(id))
                .findFirst()
                .orElseThrow(() -> AccreteException.usage(id + " was offboarded", "onboard it again first"));
    }

    private static List<TableId> notCurrent(List<TableWorker> tables) {
        return tables.stream()
                .filter(table -> table.activity().state() != State.CURRENT)
                .map(TableWorker::id)
                .toList();
    }

    /** Returns false if a table has more to do than merge. */
    private boolean bringToOneMark(List<TableWorker> tables) {
        // The journal is read after the limit is set, so a step that has missed the limit has seen no later one.
        CompletableFuture<Journal> limit = new CompletableFuture<>();
        tables.forEach(table -> table.commands().limitTo(limit));
        Journal journal = tables.get(0).inputs().source().journal();
        limit.complete(journal);
        long serial = SourceLink.serial(journal);
        tables.forEach(table -> table.commands().caughtUp(serial, true));
        watcher.scheduler().wake();
        Instant since = Instant.now();
        BooleanSupplier arrived = () -> tables.stream().allMatch(table -> table.hasReached(serial));
        waits.until(
                () -> arrived.getAsBoolean()
                        || !notCurrent(tables).isEmpty()
                        || since.plus(LONGEST_STAY).isBefore(Instant.now()),
                tables.get(0).id().source()::equals,
                since);
        return arrived.getAsBoolean() && notCurrent(tables).isEmpty();
    }

    private boolean commit(ControlRequests.Tag request, List<TableWorker> tables) {
        Optional<Duration> keepFor = keepFor(request.keepFor(), tables);
        SharedTag tag = new SharedTag(
                StoredFormat.UNFINISHED_TAG.version(),
                request.name(),
                tables.stream()
                        .map(table -> SharedTag.Target.current(
                                services.lake(), table.inputs().table().lakeName(), keepFor))
                        .toList());
        TextFiles.write(watcher.project().root().resolve(UNFINISHED), Json.write(tag), false);
        return finish(watcher.project(), services.lake(), tag);
    }

    /** A tag keeps rows that are deleted later, so it lasts for at most half of any of its tables' deadlines for erasure. */
    private static Optional<Duration> keepFor(@Nullable Span asked, List<TableWorker> tables) {
        Stream<Duration> erasures = tables.stream()
                .map(table -> table.inputs().table().config().sink().eraseWithin())
                .filter(Objects::nonNull)
                .map(deadline -> deadline.duration().dividedBy(2));
        return Stream.concat(Stream.ofNullable(asked).map(Span::duration), erasures)
                .min(Comparator.naturalOrder());
    }

    @Override
    public void close() {
        thread.close();
    }
}
