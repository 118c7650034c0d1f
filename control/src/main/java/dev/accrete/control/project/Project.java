package dev.accrete.control.project;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.plugins.Plugins;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.Manifest;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Clusters;
import dev.accrete.core.settings.Debezium;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.PasswordSource;
import dev.accrete.core.settings.Servers;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.text.YamlReader;
import dev.accrete.lake.ExternalCatalog;
import dev.accrete.lake.Lake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A project's folder, with its accrete.yaml as it was when this was opened. */
public record Project(Path root, Settings settings) {
    public static final String SETTINGS = "accrete.yaml";
    public static final String CONTRACT = "schema.yaml";
    public static final String SINK = "sink.yaml";

    /** The project in this folder, or in one above it. */
    public static Optional<Project> find(Path folder) {
        for (Path root = folder.toAbsolutePath().normalize(); root != null; root = root.getParent()) {
            Optional<String> text = TextFiles.read(root, SETTINGS);
            if (text.isPresent()) {
                return Optional.of(new Project(root, YamlReader.read(SETTINGS, text.get(), Settings.class)));
            }
        }
        return Optional.empty();
    }

    public static Project open(Path folder) {
        return find(folder)
                .orElseThrow(() -> AccreteException.usage(
                        "there is no " + SETTINGS + " in " + folder.toAbsolutePath(),
                        "go to a project's folder, or create one here: accrete init mysql://user@host:3306"));
    }

    /** The folder for the embedded engines' data, the logs and the locks. */
    public Path state() {
        return root.resolve(".accrete");
    }

    /** The clusters' settings, with their secrets filled in. Fails if one needs a plug-in that is missing. */
    public Clusters clusters() {
        Secrets secrets = secrets();
        Clusters clusters =
                settings.clusters().withValues((name, value) -> TlsPaths.resolve(root, name, secrets.expand(value)));
        Plugins.requireFor(clusters);
        return clusters;
    }

    public Path embeddedLake() {
        return state().resolve("lake");
    }

    public boolean hasEmbeddedLake() {
        return settings.clusters().catalog().isEmpty();
    }

    public Map<String, String> catalog() {
        return hasEmbeddedLake()
                ? Lake.embedded(embeddedLake())
                : ExternalCatalog.properties(clusters().catalog());
    }

    /** Empty if the lake is embedded and no sync has created it yet. */
    public Optional<Lake> existingLake() {
        return !hasEmbeddedLake() || Files.exists(Lake.embeddedDatabase(embeddedLake()))
                ? Optional.of(new Lake(catalog()))
                : Optional.empty();
    }

    public Secrets secrets() {
        return new Secrets(root);
    }

    public Servers servers(String source) {
        Settings.Source entry = requireNonNull(settings.sources().get(source));
        Map<String, Endpoint> all = new HashMap<>();
        (entry.url() == null ? entry.servers() : Map.of("", entry.url()))
                .forEach((name, url) -> all.put(name, endpoint(source, url)));
        Settings.Changefeed feed = entry.changefeed();
        if (feed != null) {
            Map<String, String> properties = new HashMap<>(feed.properties());
            properties.replaceAll(
                    (name, value) -> TlsPaths.resolve(root, name, secrets().expand(value)));
            feed = new Settings.Changefeed(feed.kafka(), feed.topic(), feed.timeZone(), properties);
        }
        try {
            return new Servers(
                    all,
                    entry.replica() == null ? null : endpoint(source, entry.replica()),
                    entry.databases(),
                    feed,
                    filledIn(root, entry.debezium()));
        } catch (AccreteException e) {
            throw e.about("source " + source);
        }
    }

    /** With its secrets, and with its files' paths as any process can open them. */
    static @Nullable Debezium filledIn(Path root, @Nullable Debezium debezium) {
        return debezium == null
                ? null
                : debezium.withValues((name, value) -> TlsPaths.resolve(root, name, new Secrets(root).expand(value)));
    }

    private Endpoint endpoint(String source, String url) {
        Secrets secrets = secrets();
        Settings.Source entry = requireNonNull(settings.sources().get(source));
        try {
            Endpoint endpoint = located(root, Endpoint.parse(secrets.expand(url)))
                    .withSlot(requireNonNullElse(entry.slot(), "accrete_" + source));
            if (endpoint.password().isEmpty()) {
                return entry.password() != null
                        ? endpoint.withPassword(secrets.expand(entry.password()))
                        : PasswordSource.of(entry.passwordFile(), entry.passwordCommand(), root.toString())
                                .map(endpoint::withPasswordFrom)
                                .orElse(endpoint);
            }
            if (!url.contains("${")) {
                throw AccreteException.usage(
                        "the URL has a password in it", "move it to .env, and write password: ${NAME} beside the URL");
            }
            return endpoint;
        } catch (AccreteException e) {
            throw e.about("source " + source);
        }
    }

    /** Resolves the paths of the endpoint's certificates against a folder, since each engine runs in a folder of its own. */
    public static Endpoint located(Path root, Endpoint endpoint) {
        return endpoint.withTls(
                endpoint.tls().withPaths(path -> root.resolve(path).toString()));
    }

    public @Nullable String maskKey() {
        String key = settings.maskKey() == null ? null : secrets().expand(settings.maskKey());
        if (key != null && key.length() < 16) {
            throw AccreteException.usage(
                    "the mask-key has fewer than 16 characters",
                    "use a long random one, such as from `openssl rand -hex 32`");
        }
        return key;
    }

    public TableConfig config(TableId table, Dialect dialect) {
        String file = tableFile(table, SINK);
        // Ignoring a misnamed sink.yaml would copy in clear what its author meant to mask.
        TextFiles.list(root, "tables/" + table.folder()).stream()
                .filter(other -> !other.equals(file) && other.matches("(?i).*/sink\\.ya?ml(\\.txt)?"))
                .forEach(other -> {
                    throw AccreteException.usage(other + " would be ignored", "name it " + SINK);
                });
        Sink sink = YamlReader.read(file, TextFiles.read(root, file).orElse(""), Sink.class)
                .under(settings);
        if (settings.maskKey() == null
                && sink.columns().values().stream().anyMatch(column -> column.treatment() == Treatment.HASH)) {
            throw AccreteException.usage(
                    file + " masks with a hash, and there is no key",
                    "add mask-key: ${ACCRETE_MASK_KEY} to " + SETTINGS + ", and a long random value to .env");
        }
        TableName asked = sink.lakeTable(table.name());
        TableName fitting = settings.clusters().catalogLimits().fit(asked);
        return new TableConfig(
                table,
                settings.label(table),
                dialect,
                fitting.equals(asked) ? sink : sink.named(fitting),
                settings.sensitive());
    }

    /** Each column that a sink.yaml of the source masks or excludes, in any letter case, with that file. An offboarded table's counts too. */
    public Map<String, String> hiddenColumns(String source) {
        Map<String, String> hidden = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        TextFiles.list(root, "tables/" + source).stream()
                .filter(file -> file.endsWith("/" + SINK))
                .forEach(
                        file -> YamlReader.read(file, TextFiles.read(root, file).orElse(""), Sink.class)
                                .hidden()
                                .forEach(column -> hidden.putIfAbsent(column, file)));
        return hidden;
    }

    /** Whether the table has a contract, even one that cannot be used. */
    public boolean isOnboarded(TableId table) {
        return Files.exists(root.resolve(tableFile(table, CONTRACT)));
    }

    /** The paths of all contracts. */
    public List<String> contractFiles() {
        return TextFiles.list(root, "tables").stream()
                .filter(file -> file.endsWith("/" + CONTRACT))
                .toList();
    }

    /** A table with the files that those on disk should be: the generator's, or an earlier release's until the upgrade. */
    public ProjectTable table(String contractFile) {
        Contract contract =
                YamlReader.read(contractFile, TextFiles.read(root, contractFile).orElse(""), Contract.class);
        TableId id = new TableId(Path.of(contractFile).getName(1).toString(), contract.name());
        if (!settings.sources().containsKey(id.source())) {
            throw AccreteException.usage(
                    contractFile + " is for a source that " + SETTINGS + " lacks",
                    "add the source " + id.source() + " again, or remove the folder");
        }
        if (!contractFile.equals(tableFile(id, CONTRACT))) {
            throw AccreteException.usage(
                    contractFile + " is the contract of " + id.name(),
                    "move it to " + tableFile(id, CONTRACT) + ", or correct its names");
        }
        return new GeneratedFolder(root, id)
                .load(new ProjectTable(config(id, contract.dialect()), contract, settings.topics()));
    }

    public List<ProjectTable> tables() {
        return contractFiles().parallelStream().map(this::table).toList();
    }

    /** Fails unless the table's files on disk, which are the ones that run, are exactly the generator's. */
    public void checkGenerated(ProjectTable table) {
        Map<String, @Nullable String> stale = stale(table.generatedFiles(), table.generatedFolder());
        if (!stale.isEmpty()) {
            throw AccreteException.usage(
                    worthNaming(stale.keySet()).get(0) + " is not what " + CONTRACT + " and " + SINK + " generate",
                    "if it was edited by hand, put that change in "
                            + table.config().sinkFile() + "; then run: accrete generate");
        }
    }

    /** Leaves out a table's manifest if another of its files is stale, since that other file is the one to look at. */
    static List<String> worthNaming(Set<String> stale) {
        return stale.stream()
                .filter(file -> stale.size() == 1 || !file.endsWith("/" + Manifest.FILE))
                .toList();
    }

    /** What to write, or to delete where there is no text, for a folder to have just these files. */
    Map<String, @Nullable String> stale(Map<String, String> wanted, String folder) {
        Map<String, @Nullable String> edits = new TreeMap<>();
        TextFiles.list(root, folder).forEach(file -> edits.put(file, null));
        edits.putAll(wanted);
        wanted.forEach((file, text) -> {
            try {
                TextFiles.read(root, file).filter(text::equals).ifPresent(same -> edits.remove(file));
            } catch (AccreteException notText) {
                edits.put(file, text);
            }
        });
        return edits;
    }

    public static String tableFile(TableId table, String name) {
        return "tables/" + table.folder() + "/" + name;
    }
}
