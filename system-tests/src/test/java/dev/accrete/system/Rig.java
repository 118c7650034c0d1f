package dev.accrete.system;

import dev.accrete.lake.Lake;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What the fault rounds run on: the databases, a broker and a catalog that outlast any controller, and the controller. */
final class Rig implements AutoCloseable {
    private static final String SETTINGS = """
            merge-interval: 3s
            commit-interval: 2s
            read: {chunk-rows: 200, parallelism: 1, rows-per-second: 100000}
            clusters:
              kafka: {servers: '%s'}
              catalog: {type: rest, uri: '%s', warehouse: '%s'}
            """;

    /** As the embedded broker does. */
    private static final String FLUSHING = "log.flush.interval.messages=1";

    /** Where the changes come from. */
    enum Sources {
        LOGS,
        MARIADB,
        DEBEZIUM
    }

    final List<Database> databases;

    /** Empty unless the changes come from Debezium's topics. */
    final Optional<KafkaConnect> connect;

    /** Each snapshot of a base table whose accounts did not add up. */
    final List<String> wrongTotals = new CopyOnWriteArrayList<>();

    final AtomicInteger snapshots = new AtomicInteger();
    // How many of each have been checked.
    final AtomicInteger tags = new AtomicInteger();
    final AtomicInteger completeTimes = new AtomicInteger();
    final AtomicInteger moments = new AtomicInteger();

    volatile Transfers transfers;
    volatile Trap trap = new Trap(commit -> false, false);
    volatile Accrete accrete = new Accrete();
    Process kafka;

    final Broker broker = new Broker(Accrete.folder("broker"), "-Xmx512m", "-XX:TieredStopAtLevel=1");
    final Path warehouse = Lake.embeddedWarehouse(Accrete.folder("catalog"));
    private final RestCatalog catalog;

    Rig(Sources sources) {
        kafka = broker.start(FLUSHING);
        try {
            // Debezium has the time of a commit to less than a second only from a GTID.
            String[] gtids = sources == Sources.DEBEZIUM ? Shared.GTIDS : new String[0];
            databases = sources == Sources.MARIADB
                    ? List.of(new Database("maria", Shared.mariaDb()))
                    : List.of(
                            new Database("my", Shared.mysql(gtids)),
                            new Database("pg", Cleanup.later(ScratchPostgres.start())));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
        Map<String, String> behind = Lake.embedded(warehouse.getParent());
        catalog = new RestCatalog(
                behind,
                (commit, make) -> trap.pass(commit, () -> {
                    make.run();
                    addUp(commit);
                    Optional.ofNullable(transfers).ifPresent(pair -> pair.see(commit));
                }));
        connect = sources == Sources.DEBEZIUM ? Optional.of(new KafkaConnect()) : Optional.empty();
        connect.ifPresentOrElse(
                this::initThrough,
                () -> databases.forEach(
                        database -> accrete.succeed("init", database.url(), "--name", database.name())));
        accrete.configure(
                Accrete.QUICK_ENGINES + SETTINGS.formatted(broker.address, catalog.address(), behind.get("warehouse")));
        accrete.git("commit", "-am", "Use the rig");
        // With these, capture and the slot outlast each round, which spares the next one their start.
        databases.forEach(database -> accrete.onboardResident(database.endpoint(), database.name()));
        accrete.run();
        accrete.settle();
    }

    /** The connectors use the cables too, so that a cut reaches them. */
    private void initThrough(KafkaConnect worker) {
        databases.forEach(
                database -> worker.add(database.name(), database.overCable(), "(seed|transfers|resident).*", ""));
        worker.start();
        databases.forEach(database -> worker.init(accrete, database.name(), database.overCable()));
    }

    private void addUp(RestCatalog.Commit commit) {
        if (commit.table().database().matches("seed\\d+")
                && !Phase.operation(commit).isEmpty()) {
            snapshots.incrementAndGet();
            try {
                long total = Rows.column(Rows.tableAt(commit.after()), "n").stream()
                        .mapToLong(n -> ((Number) n).longValue())
                        .sum();
                if (total != 0) {
                    wrongTotals.add(commit.after().currentSnapshot() + " adds up to " + total);
                }
            } catch (RuntimeException e) {
                wrongTotals.add(commit.after().currentSnapshot() + " cannot be read: " + e);
            }
        }
    }

    /** The controller and its engines. */
    List<ProcessHandle> processes() {
        return accrete.processes();
    }

    List<ProcessHandle> processesWithBroker() {
        return Stream.concat(processes().stream(), Stream.of(kafka.toHandle())).toList();
    }

    /** Starts the broker, the controller and Debezium again if they have ended, as a service manager would. */
    void revive() {
        connect.ifPresent(KafkaConnect::revive);
        if (!kafka.isAlive()) {
            kafka = broker.start(FLUSHING);
        }
        if (!accrete.running.isAlive()) {
            // Until then it would exit, and a service manager would start it again.
            connect.ifPresent(KafkaConnect::awaitConnectors);
            accrete.run();
        }
    }

    @Override
    public void close() {
        accrete.close();
        kafka.destroyForcibly();
        catalog.close();
        connect.ifPresent(KafkaConnect::close);
    }
}
