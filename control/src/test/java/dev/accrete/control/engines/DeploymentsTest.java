package dev.accrete.control.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.engines.Deployments.Code;
import dev.accrete.control.engines.Deployments.Outcome;
import dev.accrete.control.engines.Deployments.Probe;
import dev.accrete.control.engines.Deployments.Refused;
import dev.accrete.control.engines.Deployments.Restart;
import dev.accrete.control.engines.Deployments.Running;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class DeploymentsTest {
    private static final Duration TICK = Duration.ofMillis(200);
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Code ORDERS = code("orders", "int", "tables");
    private static final Code CARTS = code("carts", "int", "tables");
    private static final Code WIDER_CARTS = code("carts", "bigint", "tables");
    private static final Code EVENTS = code("events", "int", "apart");

    private final Deployments deployments = new Deployments();
    private final Set<TableId> unreadable = new HashSet<>();
    private Instant now = Instant.EPOCH;
    private int probes;

    private static Code code(String name, String type, String job) {
        TableId id = new TableId("main", new TableName("shop", name));
        Shape shape = Shape.of(List.of(new Column("id", type, false)), List.of("id"));
        Sink sink = YamlReader.read("sink.yaml", "job: " + job, Sink.class);
        return new Code(
                new ProjectTable(
                        new TableConfig(id, name, Dialect.MYSQL, sink, Sensitive.NONE),
                        Contract.first(Dialect.MYSQL, id.name(), shape),
                        Settings.Topics.DEFAULT),
                true);
    }

    private static TableId id(Code code) {
        return code.table().id();
    }

    private static String name(Code code) {
        return id(code).name().table();
    }

    private Ingestion.Status status(Code code) {
        return deployments.status(id(code));
    }

    private void start(Code... tables) {
        List.of(tables).forEach(deployments::request);
        restartsWithin(MINUTE);
    }

    /** Takes every step that comes up, and gives each restart as its jobs and their tables. */
    private List<String> restartsWithin(Duration time) {
        List<String> restarts = new ArrayList<>();
        for (Instant end = now.plus(time); now.isBefore(end); ) {
            now = now.plus(TICK);
            Deployments.Step step = deployments.next(now).orElse(null);
            if (step instanceof Restart restart) {
                Map<String, List<String>> jobs = new TreeMap<>();
                restart.jobs()
                        .forEach((job, tables) -> jobs.put(
                                job,
                                tables.stream()
                                        .map(DeploymentsTest::name)
                                        .sorted()
                                        .toList()));
                restarts.add((restart.all() ? "all " : "") + jobs);
                finish(restart);
            } else if (step instanceof Probe probe) {
                probes++;
                deployments.probed(probe.tables().stream().map(this::outcome).toList(), now);
            }
        }
        return restarts;
    }

    private void finish(Restart restart) {
        deployments.restarted(
                restart,
                restart.jobs().values().stream()
                        .flatMap(List::stream)
                        .map(this::outcome)
                        .toList(),
                now);
    }

    private Outcome outcome(Code code) {
        return unreadable.contains(id(code))
                ? new Refused(code, "no metadata")
                : new Running(code, name(code), 2, code.mayAlterCdc());
    }

    @Test
    void theFirstStepStopsWhatAnEarlierControllerLeftAndDoesNotDelayTheFirstTable() {
        assertThat(restartsWithin(TICK)).containsExactly("all {}");
        deployments.request(ORDERS);
        assertThat(status(ORDERS)).isEqualTo(new Ingestion.Status(ORDERS.table(), true, false, null));
        assertThat(restartsWithin(TICK.multipliedBy(2))).containsExactly("{tables=[orders]}");
        assertThat(status(ORDERS).running()).isTrue();
    }

    @Test
    void newCodeRestartsOnlyItsOwnJob() {
        start(ORDERS, CARTS, EVENTS);
        deployments.request(WIDER_CARTS);
        assertThat(status(CARTS).running()).isFalse();
        assertThat(status(ORDERS).running()).isTrue();
        assertThat(restartsWithin(MINUTE)).containsExactly("{tables=[carts, orders]}");
    }

    @Test
    void codeThatRunsAlreadyRestartsNothing() {
        start(ORDERS);
        deployments.request(code("orders", "int", "tables"));
        deployments.request(new Code(ORDERS.table(), false));
        assertThat(restartsWithin(MINUTE)).isEmpty();
        assertThat(status(ORDERS).running()).isTrue();
    }

    @Test
    void aTableThatIsKeptRawRestartsOnceItsCdcTableMayBeAltered() {
        start(new Code(ORDERS.table(), false));
        assertThat(status(ORDERS).running()).isTrue();
        deployments.request(ORDERS);
        assertThat(restartsWithin(MINUTE)).containsExactly("{tables=[orders]}");
    }

    @Test
    void aTableThatMovesRestartsBothJobs() {
        start(ORDERS, EVENTS);
        deployments.request(code("orders", "int", "apart"));
        assertThat(restartsWithin(MINUTE)).containsExactly("{apart=[events, orders], tables=[]}");
    }

    @Test
    void aJobIsLeftAloneAfterARestart() {
        deployments.request(ORDERS);
        restartsWithin(TICK);
        deployments.request(CARTS);
        assertThat(restartsWithin(Deployments.LEAST_RUN)).isEmpty();
        assertThat(restartsWithin(TICK)).containsExactly("{tables=[carts, orders]}");
    }

    @Test
    void requestsThatKeepComingAreGatheredForALimitedTime() {
        start(ORDERS);
        for (int i = 0; i < Deployments.GATHERING.dividedBy(TICK); i++) {
            deployments.request(code("t" + i, "int", "tables"));
            assertThat(restartsWithin(TICK)).isEmpty();
        }
        deployments.request(CARTS);
        assertThat(restartsWithin(TICK)).hasSize(1);
    }

    @Test
    void aChangeFromOutsideOrANewPartitionRestartsOneJobAtOnce() {
        start(ORDERS, EVENTS);
        deployments.restart(id(EVENTS));
        assertThat(status(EVENTS).running()).isFalse();
        assertThat(restartsWithin(TICK)).containsExactly("{apart=[events]}");
        deployments.requirePartition("orders", 1);
        assertThat(restartsWithin(TICK)).isEmpty();
        deployments.requirePartition("orders", 2);
        assertThat(restartsWithin(TICK)).containsExactly("{tables=[orders]}");
        deployments.restartAll();
        assertThat(restartsWithin(TICK)).containsExactly("all {apart=[events], tables=[orders]}");
    }

    @Test
    void aTableThatCannotJoinItsJobIsRetriedWithoutARestart() {
        unreadable.add(id(CARTS));
        deployments.request(ORDERS);
        deployments.request(CARTS);
        restartsWithin(Duration.ofSeconds(2));
        assertThat(status(CARTS)).isEqualTo(new Ingestion.Status(CARTS.table(), true, false, null));

        deployments.restart(id(CARTS));
        assertThat(restartsWithin(MINUTE)).isEmpty();
        assertThat(probes).isBetween(5, 10);
        assertThat(status(CARTS).failure()).hasMessageContaining("no metadata");
        assertThat(status(ORDERS).running()).isTrue();

        deployments.request(WIDER_CARTS);
        assertThat(status(CARTS).failure()).isNull();
        assertThat(restartsWithin(MINUTE)).isEmpty();

        unreadable.clear();
        assertThat(restartsWithin(MINUTE)).containsExactly("{tables=[carts, orders]}");
        assertThat(status(CARTS)).isEqualTo(new Ingestion.Status(WIDER_CARTS.table(), true, true, null));
    }

    @Test
    void aFailureThatAJobReportsStaysWithItsTableAndRestartsNothing() {
        start(ORDERS, CARTS);
        deployments.reported(Map.of("carts", "the disk is full"));
        assertThat(restartsWithin(MINUTE)).isEmpty();
        assertThat(status(CARTS).failure()).hasMessageContaining("the disk is full");
        assertThat(status(ORDERS).failure()).isNull();
        deployments.reported(Map.of());
        assertThat(status(CARTS).running()).isTrue();
    }

    @Test
    void aTableThatIsRemovedWhileItsJobStartsIsTakenOutAgain() {
        start(ORDERS);
        deployments.request(CARTS);
        deployments.restartAll();
        Restart underWay = (Restart) deployments.next(now).orElseThrow();
        deployments.remove(id(CARTS));
        assertThat(deployments.isReading(id(CARTS))).isTrue();
        finish(underWay);
        assertThat(restartsWithin(MINUTE)).containsExactly("{tables=[orders]}");
        assertThat(deployments.isReading(id(CARTS))).isFalse();
        assertThat(status(CARTS).requested()).isNull();
    }

    @Test
    void aFailedTableThatIsRemovedIsForgotten() {
        unreadable.add(id(CARTS));
        start(ORDERS, CARTS);
        deployments.remove(id(CARTS));
        probes = 0;
        assertThat(restartsWithin(MINUTE)).isEmpty();
        assertThat(probes).isZero();
    }
}
