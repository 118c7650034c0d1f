package dev.accrete.control.status;

import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SourceConnector;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source's replication slot, as `status --json` prints it.
 *
 * @param retainedWalBytes what the server keeps for the slot; absent if there is none yet, or no answer
 */
public record SourceStatus(
        String name, String slot, @Nullable Long retainedWalBytes, String detail) {
    private static final Logger LOG = LoggerFactory.getLogger(SourceStatus.class);

    /** The status of each source that has both a slot and tables. */
    public static List<SourceStatus> of(Project project) {
        List<String> contracts = project.contractFiles();
        return of(
                project,
                project.settings().sources().keySet().stream()
                        .filter(name -> contracts.stream().anyMatch(file -> file.startsWith("tables/" + name + "/")))
                        .toList());
    }

    /** The status of each of these sources that has a slot. */
    public static List<SourceStatus> of(Project project, List<String> sources) {
        return sources.parallelStream()
                .flatMap(name -> of(project, name).stream())
                .toList();
    }

    /** How long a source keeps its log: the shortest among its shards. Empty if there is no limit, or no answer. */
    public static Optional<Duration> logRetention(Project project, String name) {
        try {
            return project.servers(name).all().values().stream()
                    .flatMap(endpoint -> SourceConnector.of(endpoint.dialect()).logRetention(endpoint).stream())
                    .min(Comparator.naturalOrder());
        } catch (RuntimeException e) {
            LOG.warn(
                    "Could not ask the source {} how long it keeps its log: {}",
                    name,
                    AccreteException.from(e, "").getMessage());
            return Optional.empty();
        }
    }

    private static Optional<SourceStatus> of(Project project, String name) {
        Endpoint endpoint;
        try {
            endpoint = project.servers(name).primary();
        } catch (AccreteException e) {
            // `status` also runs in a checkout that lacks the secrets.
            LOG.debug("Not asking the source {} about its slot: {}", name, e.getMessage());
            return Optional.empty();
        }
        try {
            return SourceConnector.of(endpoint.dialect())
                    .slot(endpoint)
                    .map(slot -> new SourceStatus(name, endpoint.slot(), slot.retainedBytes(), slot.detail()));
        } catch (RuntimeException e) {
            return Optional.of(new SourceStatus(
                    name, endpoint.slot(), null, AccreteException.from(e, "").getMessage()));
        }
    }

    @Override
    public String toString() {
        return name + ": the slot " + slot
                + (retainedWalBytes == null
                        ? ""
                        : String.format(
                                Locale.ROOT, " retains %,.1f MiB of WAL", retainedWalBytes / (double) (1 << 20)))
                + (detail.isEmpty() ? "" : ": " + detail);
    }
}
