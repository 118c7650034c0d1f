package dev.accrete.core.schema;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Which files a base table's rows lie in, and in which order, where sink.yaml chooses that. */
public record Arrangement(PartitionBy partitionBy, List<SortKey> sortBy) {
    public Arrangement {
        partitionBy = requireNonNullElse(partitionBy, PartitionBy.NONE);
        sortBy = List.copyOf(requireNonNullElse(sortBy, List.of()));
    }

    public List<String> columns() {
        return Stream.concat(partitionBy.columns().stream(), sortBy.stream().map(SortKey::column))
                .toList();
    }

    public Arrangement renamed(UnaryOperator<String> name) {
        return new Arrangement(
                partitionBy.renamed(name),
                sortBy.stream().map(key -> key.renamed(name)).toList());
    }
}
