package dev.accrete.cli.monitor;

import dev.accrete.control.status.MonitoringSample;
import dev.accrete.control.status.TableMetrics;
import dev.accrete.control.status.TableStatus;
import dev.accrete.plan.facts.State;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;

/** A sample in Prometheus's text format. docs/monitoring.md says what each series means. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final MonitoringSample sample;

    private Metrics(MonitoringSample sample) {
        this.sample = sample;
    }

    static String of(MonitoringSample sample) {
        Metrics metrics = new Metrics(sample);
        metrics.gauge("healthy", Tags.empty(), sample.trouble().isEmpty() ? 1 : 0);
        metrics.gauge(
                "sample_timestamp_seconds", Tags.empty(), (double) sample.at().getEpochSecond());
        metrics.gauge("convergence_deadline_seconds", Tags.empty(), (double)
                sample.convergenceDeadline().toSeconds());
        sample.tables().forEach(metrics::table);
        sample.sources()
                .forEach(source -> Optional.ofNullable(source.retainedWalBytes())
                        .ifPresent(bytes -> metrics.gauge(
                                "source_retained_wal_bytes", Tags.of("source", source.name()), bytes.doubleValue())));
        sample.logRetention()
                .forEach((source, retention) -> sample.tables().stream()
                        .filter(table -> table.source().equals(source))
                        .findFirst()
                        .flatMap(table -> sample.age(table, TableMetrics::capturedThrough))
                        .ifPresent(lag -> metrics.gauge(
                                "source_binlog_headroom_seconds",
                                Tags.of("source", source),
                                retention.toSeconds() - lag)));
        return metrics.registry.scrape();
    }

    private void table(TableStatus table) {
        Tags tags = Tags.of("source", table.source(), "table", table.name());
        Arrays.stream(State.values())
                .forEach(state ->
                        gauge("table_state", tags.and("state", state.toString()), state == table.state() ? 1 : 0));
        Optional<Double> freshness = Optional.ofNullable(table.lagSeconds()).map(Long::doubleValue);
        Optional<Double> captured = sample.age(table, TableMetrics::capturedThrough);
        Optional<Double> ingested = sample.age(table, TableMetrics::ingestedThrough);
        freshness.ifPresent(seconds -> gauge("table_freshness_seconds", tags, seconds));
        stage(tags, "capture", captured, Optional.of(0.0));
        stage(tags, "ingest", ingested, captured);
        stage(tags, "merge", freshness, ingested);
        gauge(
                "table_hold_age_seconds",
                tags,
                table.heldSince() == null
                        ? 0
                        : (double) Duration.between(Instant.parse(table.heldSince()), sample.at())
                                .toSeconds());
        gauge(
                "table_change_waiting_seconds",
                tags,
                sample.age(table, TableMetrics::changeWaitingSince).orElse(0.0));
        gauge("table_unrepresentable_values", tags, (double) table.unrepresentableValues());
        gauge("table_erasure_at_risk", tags, table.erasureRisk() == null ? 0 : 1);
        Optional.ofNullable(table.verified())
                .ifPresent(verified -> gauge("table_differing_rows", tags, (double) verified.differing()));
        Optional.ofNullable(sample.readings().get(table.name())).ifPresent(readings -> {
            gauge("table_convergence_seconds", tags, readings.convergence() / 1000.0);
            counter("table_merged_rows", tags, readings.rowsMerged());
            counter("table_raw_events", tags, readings.rawEvents());
            readings.newColumnNulls()
                    .forEach((column, nulls) -> counter("table_new_column_nulls", tags.and("column", column), nulls));
        });
    }

    /** What a stage adds to the lag of the one before it. */
    private void stage(Tags tags, String stage, Optional<Double> after, Optional<Double> before) {
        after.flatMap(later -> before.map(earlier -> Math.max(0, later - earlier)))
                .ifPresent(seconds -> gauge("table_lag_seconds", tags.and("stage", stage), seconds));
    }

    private void gauge(String name, Tags tags, double value) {
        Gauge.builder("accrete_" + name, () -> value).tags(tags).register(registry);
    }

    /** A function counter would read zero once its object was collected, which can happen during the scrape. */
    private void counter(String name, Tags tags, long value) {
        registry.counter("accrete_" + name, tags).increment((double) value);
    }
}
