package dev.accrete.core.generate;

import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A contract with its settings, and the files that they generate. */
public final class ProjectTable {
    private final TableConfig config;
    private final Contract contract;
    private final Settings.Topics topics;
    private volatile @Nullable GeneratedFiles files;
    private volatile @Nullable ReadBack readBack;
    private volatile @Nullable ProjectTable evolved;

    /** What the files say. */
    private record ReadBack(CaptureSettings capture, TopicSettings topic, TableDefinition base, TableDefinition cdc) {}

    public ProjectTable(TableConfig config, Contract contract, Settings.Topics topics) {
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
                config.withSink(config.sink().following(renames)), contract.evolve(shape, renames), topics);
        // Each step of a table that waits asks again, and an equal one may have generated its files already.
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

    public ProjectTable with(Sink sink) {
        return new ProjectTable(config.withSink(sink), contract, topics);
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

    /** Generated on first use, since most commands need only the names of most tables. */
    public GeneratedFiles files() {
        GeneratedFiles known = files;
        if (known == null) {
            known = Generator.generate(config, contract, topics);
            files = known;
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

    /** By their paths in the project. */
    public Map<String, String> generatedFiles() {
        Map<String, String> byPath = new TreeMap<>();
        files().files().forEach((name, text) -> byPath.put(generatedFolder() + "/" + name, text));
        return byPath;
    }

    /** Settings for columns that the table does not have: meant for one that is to come, or misspelt. */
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
