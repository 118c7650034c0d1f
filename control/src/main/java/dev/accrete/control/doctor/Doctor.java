package dev.accrete.control.doctor;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.engines.Kafka;
import dev.accrete.control.engines.TransformCompiler;
import dev.accrete.control.project.Project;
import dev.accrete.control.review.Upstream;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Clusters;
import dev.accrete.core.settings.Servers;
import dev.accrete.core.settings.Settings;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.CatalogProbe;
import dev.accrete.lake.Lake;
import dev.accrete.source.SourceDatabase;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tries all that a project's settings name, with the rights that Accrete needs, and leaves nothing behind. */
public final class Doctor {
    private static final Set<Integer> TESTED_JAVA = Set.of(17, 21, 25);

    private final Project project;
    private final List<ProjectTable> tables = new ArrayList<>();

    public Doctor(Project project) {
        this.project = project;
    }

    /** The checks run side by side, since each may wait for a server that does not answer. */
    public List<Check> run() {
        List<Check> local = Check.of("project", "its files are in order", "correct the file", this::files);
        List<Supplier<List<Check>>> checks = new ArrayList<>();
        checks.add(() -> Check.of("java", "JDK " + Runtime.version().feature(), "install a JDK", Doctor::java));
        project.settings()
                .sources()
                .keySet()
                .forEach(name -> checks.add(
                        () -> Check.of("source " + name, "ready for capture", "check the source", () -> source(name))));
        Clusters clusters = project.settings().clusters();
        if (clusters.kafka() != null) {
            checks.add(() -> Check.of(
                    "kafka",
                    "the account can have its topics",
                    "check clusters.kafka, and that the brokers are running",
                    this::kafka));
        }
        if (clusters.flink() != null) {
            checks.add(() -> Check.of(
                    "flink",
                    "it answers, and has slots",
                    "check clusters.flink, and that Flink is running",
                    () -> Probes.flink(requireNonNull(project.clusters().flink()))));
        }
        if (clusters.spark() != null) {
            checks.add(() -> Check.of(
                    "spark",
                    "its master can be reached",
                    "check clusters.spark, and that its master is running",
                    () -> Probes.spark(requireNonNull(project.clusters().spark()))));
        }
        if (!project.hasEmbeddedLake()) {
            checks.add(() -> Check.of(
                    "catalog",
                    "tables and their files can be created, changed and removed",
                    "check clusters.catalog",
                    this::catalog));
        }
        if (project.settings().rollout().usesRemote()) {
            checks.add(() -> Check.of("git", "the remote takes a push", "check the remote", this::git));
        }
        String webhook = project.settings().monitoring().webhook();
        if (webhook != null) {
            checks.add(() -> Check.of(
                    "webhook",
                    "its server answers; no message was sent",
                    "check monitoring.webhook",
                    () -> Probes.webhook(project.secrets().expand(webhook))));
        }
        List<CompletableFuture<List<Check>>> running = checks.stream()
                .map(check -> CompletableFuture.supplyAsync(check, task -> Threads.start("doctor", task)))
                .toList();
        return Stream.concat(local.stream(), running.stream().flatMap(check -> check.join().stream()))
                .toList();
    }

    private List<String> files() {
        tables.addAll(project.tables());
        tables.forEach(project::checkGenerated);
        project.maskKey();
        if (!Files.isWritable(Files.exists(project.state()) ? project.state() : project.root())) {
            throw AccreteException.usage("cannot write in " + project.root(), "check the folder's permissions");
        }
        return List.of();
    }

    private static List<String> java() {
        TransformCompiler.requireCompiler();
        return TESTED_JAVA.contains(Runtime.version().feature())
                ? List.of()
                : List.of(
                        "Accrete has not been run on Java " + Runtime.version().feature() + "; use 17, 21 or 25");
    }

    private List<ProjectTable> tablesOf(String source) {
        return tables.stream()
                .filter(table -> table.id().source().equals(source))
                .toList();
    }

    private List<String> source(String name) {
        Servers servers = project.servers(name);
        try (SourceDatabase source = SourceDatabase.open(servers)) {
            source.checkReady();
            List<TableName> copied =
                    tablesOf(name).stream().map(table -> table.id().name()).toList();
            List<String> statements = source.missingSetUp(copied);
            if (!statements.isEmpty()) {
                throw AccreteException.usage(
                        "some tables cannot be read or captured",
                        "have an administrator run:\n" + String.join("\n", statements));
            }
            List<String> warnings = new ArrayList<>(source.warnings());
            copied.stream()
                    .filter(table -> source.describe(table).isEmpty())
                    .forEach(table -> warnings.add(table + " is gone, or the account may not see it"));
            if (servers.replica() != null
                    && !SourceDatabase.awaitReplica(servers.primary(), servers.replica(), Duration.ofSeconds(10))) {
                warnings.add("its replica is more than 10 seconds behind");
            }
            if (servers.changefeed() != null) {
                Probes.changefeed(servers.changefeed());
            }
            return warnings;
        }
    }

    private List<String> kafka() {
        try (Kafka kafka = new Kafka(project, progress -> {})) {
            return project.settings().sources().keySet().stream()
                    .flatMap(source ->
                            kafka
                                    .check(
                                            source,
                                            tablesOf(source).stream()
                                                    .map(ProjectTable::topic)
                                                    .toList())
                                    .stream())
                    .toList();
        }
    }

    private List<String> catalog() {
        try (Lake lake = new Lake(project.catalog())) {
            CatalogProbe.run(lake);
            return List.of();
        }
    }

    private List<String> git() {
        Upstream.check(project);
        String program = project.settings().review().command().get(0);
        boolean found = Stream.concat(
                        Stream.of(project.root().toString()).filter(root -> program.contains("/")),
                        Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder).resolve(program)));
        if (project.settings().rollout() == Settings.Rollout.REVIEW && !found) {
            throw AccreteException.usage(
                    program + ", which opens pull requests, was not found", "install it, or change review.command");
        }
        return List.of();
    }
}
