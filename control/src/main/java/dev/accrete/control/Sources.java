package dev.accrete.control;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.project.Project;
import dev.accrete.control.table.Services;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.CaptureRequests;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** The sources that have tables, each with its capture. The project's thread changes them, and any thread asks them. */
final class Sources implements AutoCloseable {
    private final Services services;
    private final Executor projectThread;
    private final Map<String, SourceLink> links = new ConcurrentHashMap<>();

    Sources(Services services, Executor projectThread) {
        this.services = services;
        this.projectThread = projectThread;
    }

    Set<String> names() {
        return Set.copyOf(links.keySet());
    }

    SourceLink link(String source) {
        return requireNonNull(links.get(source));
    }

    Optional<SourceLink> find(String source) {
        return Optional.ofNullable(links.get(source));
    }

    /** Starts the source's capture, or starts it again if its servers or its mask key have changed. */
    void follow(Project project, String source, List<ProjectTable> tables) {
        SourceLink link = links.get(source);
        if (link != null
                && project.settings().sources().containsKey(source)
                && !link.access().equals(SourceLink.Access.of(project, source))) {
            link.close();
            link = null;
            services.ingestion().restart();
        }
        if (link == null) {
            links.put(source, new SourceLink(source, project, tables, services.kafka(), services.progress()));
        } else {
            link.follow(tables);
        }
    }

    void drop(String source) {
        Optional.ofNullable(links.remove(source)).ifPresent(SourceLink::close);
    }

    /** It follows a source whose link is replaced meanwhile, as in a failover. One that is dropped has nothing left to do. */
    CompletableFuture<CaptureRequests.CaughtUp> catchUp(String source, List<TableName> scan) {
        SourceLink link = links.get(source);
        if (link == null) {
            return CompletableFuture.completedFuture(new CaptureRequests.CaughtUp(0, List.of()));
        }
        return link.catchUp(scan)
                .exceptionallyComposeAsync(
                        failure -> links.get(source) == link
                                ? CompletableFuture.failedFuture(failure)
                                : catchUp(source, scan),
                        projectThread);
    }

    /** Why it is no use to wait for one of these sources' capture. */
    Optional<AccreteException> trouble(Predicate<String> sources, Instant since) {
        return links.entrySet().stream()
                .filter(link -> sources.test(link.getKey()))
                .flatMap(link -> link.getValue().trouble(since).stream())
                .findFirst();
    }

    @Override
    public void close() {
        links.values().forEach(SourceLink::close);
    }
}
