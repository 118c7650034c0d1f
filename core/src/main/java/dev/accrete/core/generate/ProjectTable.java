package dev.accrete.core.generate;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A contract with its settings, and the files that they generate. Two tables are equal if their contracts and settings
 * are, whichever release generated their files.
 */
public final class ProjectTable {
    private final TableConfig config;
    private final Contract contract;
    private final Settings.Topics topics;
    private final @Nullable EarlierOutput earlier;
    private volatile @Nullable GeneratedFiles generated;
    private volatile @Nullable ReadBack readBack;
    private volatile @Nullable ProjectTable evolved;

    /** The folder that an earlier release generated, its files that run, and those that this release would write. */
    private record EarlierOutput(Map<String, String> folder, GeneratedFiles files, GeneratedFiles replacement) {}

    /** The generated YAML files, parsed once. */
    private record ReadBack(CaptureSettings capture, TopicSettings topic, TableDefinition base, TableDefinition cdc) {}

    public ProjectTable(TableConfig config, Contract contract, Settings.Topics topics) {
        this(config, contract, topics, null);
    }

    private ProjectTable(
            TableConfig config, Contract contract, Settings.Topics topics, @Nullable EarlierOutput earlier) {
        this.earlier = earlier;
        this.config = config;
        this.contract = contract;
        this.topics = topics;
    }

    private ReadBack readBack() {
        ReadBack known = readBack;
        if (known == null) {
            known = new ReadBack(files().capture(), files().topic(), files().base(), files().cdc());
            readBack = known;
        }
        return known;
    }

    /** The base table's name. */
    public TableName lakeName() {
        return config.sink().lakeTable(id().name());
    }

    /** The table once the source has this shape. */
    public ProjectTable evolve(Shape shape, Map<String, String> renames) {
        ProjectTable next = new ProjectTable(
                config.withSink(config.sink().following(renames)), contract.evolve(shape, renames), topics, earlier);
        // A waiting table is evolved again at each step, so the last result is reused with its generated files.
        ProjectTable last = evolved;
        if (next.equals(this)) {
            return this;
        }
        if (last != null && last.equals(next)) {
            return last;
        }
        evolved = next;
        return next;
    }

    /** A later form of this table, with the settings that keep what its policy wants kept of this one. */
    public ProjectTable keptIn(ProjectTable later, Map<String, String> renames) {
        Policy policy = config.sink().policy();
        Sink sink = later.config.sink();
        Shape shape = later.contract.shape();
        for (String column : contract.shape().names()) {
            String now = renames.getOrDefault(column, column);
            String lakeName = config.sink().lakeName(column);
            if (config.sink().excludes(column)) {
                continue;
            }
            if (shape.column(now).isEmpty() && policy.of(Rule.DROP_COLUMN) == Policy.Stance.KEEP && !isBag()) {
                sink = sink.keeping(
                        lakeName, base().copyOf(column).orElseThrow().type());
            } else if (!now.equals(column) && policy.of(Rule.RENAME_COLUMN) == Policy.Stance.KEEP) {
                sink = sink.calling(now, lakeName);
            }
        }
        return sink.equals(later.config.sink()) ? later : later.with(sink);
    }

    /** Whether it has no key, so that its equal rows are counted. */
    public boolean isBag() {
        return config.key(contract.shape()).isEmpty();
    }

    public ProjectTable with(Sink sink) {
        return new ProjectTable(config.withSink(sink), contract, topics, earlier);
    }

    /**
     * This table, running the folder that an earlier release generated for it. A change to the contract or the settings
     * keeps that folder too, unless it changes what is generated, so an approval brings in no unreviewed code.
     */
    public ProjectTable running(Map<String, String> folder) {
        ProjectTable table = new ProjectTable(
                config,
                contract,
                topics,
                new EarlierOutput(Map.copyOf(folder), Manifest.removeFrom(folder), generated()));
        table.generated = generated();
        return table;
    }

    /** Whether the table's files are still an earlier release's. */
    public boolean isOutdated() {
        return earlierOutput().isPresent();
    }

    /** This table with the files that this release generates. */
    public ProjectTable regenerated() {
        if (earlier == null) {
            return this;
        }
        ProjectTable table = new ProjectTable(config, contract, topics);
        table.generated = generated;
        return table;
    }

    private Optional<EarlierOutput> earlierOutput() {
        return Optional.ofNullable(earlier).filter(output -> output.replacement.equals(generated()));
    }

    public TableId id() {
        return config.id();
    }

    public TableConfig config() {
        return config;
    }

    public Contract contract() {
        return contract;
    }

    /** Whether the source keeps the key unique, which it does not for one that sink.yaml chooses. */
    public boolean isKeyEnforced() {
        return config.key(contract.shape()).equals(contract.key());
    }

    /** The files that run. */
    public GeneratedFiles files() {
        return earlierOutput().map(EarlierOutput::files).orElseGet(this::generated);
    }

    /** The generator runs on first use, since most commands need only the names of most tables. */
    private GeneratedFiles generated() {
        GeneratedFiles known = generated;
        if (known == null) {
            known = Generator.generate(config, contract, topics);
            generated = known;
        }
        return known;
    }

    public CaptureSettings capture() {
        return readBack().capture;
    }

    public TopicSettings topic() {
        return readBack().topic;
    }

    public TableDefinition base() {
        return readBack().base;
    }

    public TableDefinition cdc() {
        return readBack().cdc;
    }

    public String generatedFolder() {
        return "generated/" + id().folder();
    }

    /** All that the generated folder holds, by file name: the files that run, and their manifest. */
    public Map<String, String> folderContent() {
        return earlierOutput().map(EarlierOutput::folder).orElseGet(() -> Manifest.addTo(generated()));
    }

    /** The folder's content by path in the project. */
    public Map<String, String> generatedFiles() {
        Map<String, String> byPath = new TreeMap<>();
        folderContent().forEach((name, text) -> byPath.put(generatedFolder() + "/" + name, text));
        return byPath;
    }

    /** A warning for each column that sink.yaml names and the table lacks, since the name may be misspelt. */
    public List<String> warnings() {
        return config.sink().columns().keySet().stream()
                .filter(name -> contract.shape().find(name).isEmpty())
                .map(name ->
                        config.sinkFile() + " has settings for " + name + ", which is not a column of the table now")
                .toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ProjectTable table
                && config.equals(table.config)
                && contract.equals(table.contract)
                && topics.equals(table.topics);
    }

    @Override
    public int hashCode() {
        return Objects.hash(config, contract, topics);
    }
}
