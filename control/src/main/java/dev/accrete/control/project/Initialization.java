package dev.accrete.control.project;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Debezium;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.PasswordSource;
import dev.accrete.core.settings.Servers;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.source.Trait;
import dev.accrete.core.text.YamlEditor;
import dev.accrete.source.SourceConnector;
import dev.accrete.source.SourceDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates a project, or adds a source to one. */
public final class Initialization {
    private static final String TEMPLATE = """
            # Accrete's settings; docs/settings.md lists them all. Secrets are ${NAME}, from .env or the environment.
            version: 1
            id: p%s
            merge-interval: 15m
            rollout: auto
            buckets: 1
            """;

    private Initialization() {}

    /** The variable that holds a source's password. */
    public static String passwordVariable(String source) {
        return "ACCRETE_" + source.toUpperCase(Locale.ROOT) + "_PASSWORD";
    }

    /** The name that a source at this endpoint has, or would get. */
    public static String sourceName(Path root, Endpoint endpoint, @Nullable String chosen, boolean isShard) {
        Map<String, Settings.Source> sources = Files.exists(root.resolve(Project.SETTINGS))
                ? Project.open(root).settings().sources()
                : Map.of();
        // The scheme in the settings is that of the kind which the server turned out to be.
        String address = endpoint.toString().replaceFirst("^\\w+", "");
        if (chosen == null) {
            return sources.entrySet().stream()
                    .filter(source ->
                            requireNonNullElse(source.getValue().url(), "").endsWith(address)
                                    || (isShard && !source.getValue().servers().isEmpty()))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElseGet(() -> {
                        if (!sources.isEmpty()) {
                            throw AccreteException.usage(
                                    "the project has a source already",
                                    "give this one a name with --name, or use the other's name to change its URL");
                        }
                        return "main";
                    });
        }
        Settings.checkSourceName(chosen);
        return chosen;
    }

    /**
     * What a source has beside its URL.
     *
     * @param shard the server's name, if it is one of the source's several
     */
    public record Extras(
            @Nullable String shard,
            Map<String, String> databases,
            Settings.@Nullable Changefeed changefeed,
            @Nullable Debezium debezium) {
        public static final Extras NONE = new Extras(null, Map.of(), null, null);
    }

    /**
     * Adds a source if its server is ready for capture, and writes nothing otherwise. Returns warnings about its
     * settings.
     */
    public static List<String> addSource(Path root, String name, Endpoint endpoint, Extras extras) {
        Endpoint named = endpoint.withSlot(slot(root, name));
        Optional<Settings.Source> known = known(root, name);
        if (known.filter(source -> source.servers().isEmpty() != (extras.shard == null))
                .isPresent()) {
            throw AccreteException.usage(
                    "the source " + name + (extras.shard == null ? " lists its servers as shards" : " has one URL"),
                    extras.shard == null ? "name this server with --shard" : "choose another --name");
        }
        if (extras.shard != null) {
            Settings.checkName(extras.shard, "shard");
            if (known.filter(source -> !Set.of(extras.shard)
                                    .containsAll(source.servers().keySet()))
                            .isPresent()
                    && new Secrets(root)
                            .find(passwordVariable(name))
                            .filter(other -> !other.equals(endpoint.password()))
                            .isPresent()) {
                throw AccreteException.usage(
                        "the source's other shards have another password",
                        "use one password, or list this server in accrete.yaml with ${NAME} in its URL");
            }
        }
        Debezium debezium = known.map(Settings.Source::debezium)
                .map(earlier -> extras.debezium == null ? earlier : extras.debezium.over(earlier))
                .orElse(extras.debezium);
        if (debezium != null
                && known.filter(source -> source.debezium() == null).isPresent()) {
            throw AccreteException.usage(
                    "Accrete reads the log of the source " + name + " itself",
                    "choose another --name for its Debezium topics");
        }
        Servers servers = new Servers(
                Map.of(requireNonNullElse(extras.shard, ""), Project.located(root, named)),
                null,
                extras.databases,
                extras.changefeed != null
                        ? extras.changefeed
                        : known.map(Settings.Source::changefeed).orElse(null),
                Project.filledIn(root, debezium));
        try (SourceDatabase source = SourceDatabase.open(servers)) {
            source.checkReady();
            List<String> warnings = source.warnings();
            Dialect kind = servers.primary().dialect();
            write(
                    root,
                    name,
                    named.withDialect(kind),
                    new Extras(
                            extras.shard,
                            extras.databases,
                            extras.changefeed,
                            debezium == null
                                    ? null
                                    : debezium.withConnector(
                                            SourceConnector.of(kind).settingsToKeep(servers))));
            return warnings;
        }
    }

    /** Where a source that the project has gets its password, if that rotates. */
    public static Optional<PasswordSource> passwordSource(Path root, String name) {
        return known(root, name)
                .flatMap(source -> PasswordSource.of(source.passwordFile(), source.passwordCommand(), root.toString()));
    }

    private static Optional<Settings.Source> known(Path root, String name) {
        return Files.exists(root.resolve(Project.SETTINGS))
                ? Optional.ofNullable(Project.open(root).settings().sources().get(name))
                : Optional.empty();
    }

    /** Adds a source without contacting it. Returns the SQL by which an administrator makes it ready. */
    public static String addUnprepared(Path root, String name, Endpoint endpoint) {
        Endpoint named = endpoint.withSlot(slot(root, name));
        String script = SourceConnector.of(endpoint.dialect())
                .setupScript(named)
                .orElseThrow(() -> AccreteException.usage(
                        "Accrete creates nothing in " + endpoint.dialect().product(),
                        "leave out --print-sql; init then names any grant that is missing"));
        write(root, name, named, Extras.NONE);
        return script;
    }

    /**
     * The source's slot name. A new one ends in a random part, since two projects on one cluster must never share a
     * slot.
     */
    private static String slot(Path root, String name) {
        return known(root, name)
                .map(source -> requireNonNullElse(source.slot(), "accrete_" + name))
                .orElseGet(() -> "accrete_" + name.substring(0, Math.min(24, name.length())) + "_" + randomPart());
    }

    private static String randomPart() {
        return UUID.randomUUID().toString().substring(0, 8);
    }

    private static void write(Path root, String name, Endpoint endpoint, Extras extras) {
        Workspace.locked(root, workspace -> {
            YamlEditor settings = new YamlEditor(
                    TextFiles.read(root, Project.SETTINGS).orElseGet(() -> TEMPLATE.formatted(randomPart())));
            settings.set(
                    extras.shard == null
                            ? List.of("sources", name, "url")
                            : List.of("sources", name, "servers", extras.shard),
                    endpoint.toString());
            extras.databases.forEach(
                    (database, pattern) -> settings.set(List.of("sources", name, "databases", database), pattern));
            if (extras.changefeed != null) {
                settings.set(List.of("sources", name, "changefeed", "kafka"), extras.changefeed.kafka());
                settings.set(List.of("sources", name, "changefeed", "topic"), extras.changefeed.topic());
            }
            if (extras.debezium != null) {
                setDebezium(settings, name, extras.debezium);
            }
            setPassword(settings, name, endpoint.rotating());
            if (endpoint.dialect().has(Trait.HAS_SLOT)) {
                settings.set(List.of("sources", name, "slot"), endpoint.slot());
            }
            // .env is ignored before it is written, so that no kill can leave the password where git would add it.
            String ignored = TextFiles.read(root, ".gitignore").orElse("");
            String ignore = Stream.concat(
                            ignored.lines(),
                            Stream.of(".env", ".accrete/")
                                    .filter(entry -> ignored.lines().noneMatch(entry::equals)))
                    .collect(joining("\n", "", "\n"));
            TextFiles.write(root.resolve(".gitignore"), ignore, false);
            if (endpoint.rotating() == null) {
                Secrets.store(root, passwordVariable(name), endpoint.password());
            }
            return workspace.apply(new Edit(
                    Map.of(".gitignore", ignore, Project.SETTINGS, settings.text()), "Add the source " + name));
        });
    }

    private static void setDebezium(YamlEditor settings, String source, Debezium debezium) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("kafka", debezium.kafka());
        fields.put("prefix", debezium.prefix());
        fields.compute("connect", (name, none) -> debezium.connect());
        fields.compute("registry", (name, none) -> debezium.registry());
        settings.set(List.of("sources", source, "debezium"), fields);
        new TreeMap<>(debezium.connector())
                .forEach((name, value) ->
                        settings.set(List.of("sources", source, "debezium", "connector", name), value));
        new TreeMap<>(debezium.properties())
                .forEach((name, value) ->
                        settings.set(List.of("sources", source, "debezium", "properties", name), value));
    }

    private static void setPassword(YamlEditor settings, String source, @Nullable PasswordSource rotating) {
        Stream.of("password", "password-file", "password-command")
                .filter(way -> rotating != null || !way.equals("password"))
                .forEach(way -> settings.remove(List.of("sources", source, way)));
        if (rotating == null) {
            settings.set(List.of("sources", source, "password"), "${" + passwordVariable(source) + "}");
        } else if (rotating.file() != null) {
            settings.set(List.of("sources", source, "password-file"), rotating.file());
        } else {
            settings.set(List.of("sources", source, "password-command"), requireNonNull(rotating.command()));
        }
    }
}
