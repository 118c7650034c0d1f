package dev.accrete.core.rules;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.schema.Change;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Lets one approval cover a migration that is run on each shard in turn. */
public final class ShardApprovals {
    private ShardApprovals() {}

    /**
     * The findings of one shard's event that only repeat what a person has approved for another: the same change,
     * which this shard has had less often in the last week than that one.
     */
    public static List<Finding> approvedElsewhere(
            TableConfig config, SchemaEvent event, List<Finding> findings, List<SchemaEvent> journal) {
        Change.Part part = event.change().part();
        if (part == null) {
            return List.of();
        }
        List<Change.Part> recent = journal.stream()
                .filter(earlier -> earlier.number() < event.number()
                        && event.time() - earlier.time() < Duration.ofDays(7).toMillis())
                .map(earlier -> earlier.change().part())
                .filter(Objects::nonNull)
                .toList();
        return findings.stream()
                .filter(finding -> config.sink().approvals().stream().anyMatch(approval -> approval.covers(finding)))
                .filter(finding -> {
                    Map<String, Long> times = recent.stream()
                            .filter(other -> outcome(other, finding).equals(outcome(part, finding))
                                    && Classifier.classify(config, other.change()).stream()
                                            .anyMatch(finding::isLike))
                            .collect(Collectors.groupingBy(Change.Part::shard, Collectors.counting()));
                    return times.values().stream().anyMatch(count -> count > times.getOrDefault(part.shard(), 0L));
                })
                .toList();
    }

    /**
     * The name and type that the finding's column has after the change, or the new key if the finding has no column.
     */
    private static Optional<String> outcome(Change.Part part, Finding finding) {
        String column = finding.column();
        return Optional.ofNullable(part.change().after())
                .flatMap(after -> column == null
                        ? Optional.of(after.key().toString())
                        : after.column(part.change().renames().getOrDefault(column, column))
                                .map(found -> found.name() + " " + found.type()));
    }
}
