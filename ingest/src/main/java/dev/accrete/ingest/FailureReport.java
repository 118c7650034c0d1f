package dev.accrete.ingest;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.accumulators.Accumulator;

/**
 * By topic, why a job's tables cannot be written. A task sends its accumulators along with its heartbeats, and any
 * client of the cluster can ask for them, so this needs neither the catalog nor a way from the cluster to us.
 */
@SuppressWarnings("NonApiType") // Flink needs a serializable type.
final class FailureReport implements Accumulator<Map<String, String>, HashMap<String, String>> {
    static final String NAME = "tables that cannot be written";
    private static final long serialVersionUID = 1L;

    /** Replaced and never changed, since the heartbeat reads it on another thread. */
    private volatile HashMap<String, String> causes = new HashMap<>();

    /** Replaces what this task has reported before. */
    @Override
    public void add(Map<String, String> current) {
        causes = new HashMap<>(current);
    }

    @Override
    public HashMap<String, String> getLocalValue() {
        return causes;
    }

    @Override
    public void resetLocal() {
        add(Map.of());
    }

    @Override
    public void merge(Accumulator<Map<String, String>, HashMap<String, String>> otherTask) {
        Map<String, String> both = new HashMap<>(causes);
        both.putAll(otherTask.getLocalValue());
        add(both);
    }

    @Override
    public FailureReport clone() {
        FailureReport copy = new FailureReport();
        copy.add(causes);
        return copy;
    }
}
