package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.plan.facts.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One table's life under writes and DDL, with one fault in one phase. The seed decides it all. */
final class Round {
    private static final int FAULTS = Fault.values().length;
    private static final int PHASES = Phase.values().length;

    final Fault fault;
    final Phase phase;
    private final Rig rig;
    private final long seed;
    private final Random random;
    private final Database database;
    private final Kind kind;
    private final int keys;
    private final int snapshotsBefore;
    private final List<String> statements = new ArrayList<>();
    private final Moments moments;
    private Source source;
    private Writer writer;
    private Instant unsafeAt = Instant.MAX;

    /** How the table is copied. */
    private enum Kind {
        PLAIN(""),
        MIRRORED("\npolicy: mirror"),
        BAG("\nkey: none"),
        /** A foreign key changes its rows. */
        CHILD("");

        private final String sink;

        Kind(String sink) {
            this.sink = sink;
        }
    }

    /** What a statement must hold its table for. */
    private record Unsafe(String statement, String ruleAndColumn) {}

    Round(Rig rig, long seed) {
        this.rig = rig;
        this.seed = seed;
        snapshotsBefore = rig.snapshots.get();
        fault = faultOf(seed);
        phase = phaseOf(seed);
        // Random's first values hardly differ for seeds that are close.
        random = new Random(new SplittableRandom(seed).nextLong());
        database = rig.databases.get(databaseOf(seed) % rig.databases.size());
        moments = new Moments(database.endpoint().dialect());
        Kind inTurn = List.of(Kind.PLAIN, Kind.MIRRORED, Kind.PLAIN, Kind.BAG, Kind.CHILD, Kind.PLAIN, Kind.MIRRORED)
                .get(Math.floorMod(seed, 7));
        boolean refused =
                rig.connect.isPresent() && (inTurn == Kind.BAG || (inTurn == Kind.CHILD && !database.isPostgres()));
        kind = refused ? Kind.PLAIN : inTurn;
        keys = 300 + random.nextInt(300);
    }

    static Fault faultOf(long seed) {
        return List.of(Fault.values()).get(Math.floorMod(seed, FAULTS));
    }

    /** Phases rotate as faults do, and skip one whenever the same pairs would otherwise come round again. */
    static Phase phaseOf(long seed) {
        int cycle = FAULTS
                * PHASES
                / BigInteger.valueOf(FAULTS).gcd(BigInteger.valueOf(PHASES)).intValue();
        return List.of(Phase.values()).get(Math.floorMod(seed + Math.floorDiv(seed, cycle), PHASES));
    }

    /** The index of the round's database. A fault meets the other database the next time that it comes. */
    static int databaseOf(long seed) {
        return Math.floorMod(Math.floorMod(seed, FAULTS) + Math.floorDiv(seed, FAULTS), 2);
    }

    void play() {
        try (Transfers transfers = new Transfers(rig, database, seed)) {
            rig.transfers = transfers;
            playOwnTable();
            rig.connect.filter(connect -> stopsHeartbeats()).ifPresent(this::restart);
            transfers.judge(fault.losesEvents());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** MySQL's connector finds its log again by itself, but never the connection for its heartbeats. */
    private boolean stopsHeartbeats() {
        return !database.isPostgres() && (fault == Fault.KILL_DATABASE || fault == Fault.CUT_CONNECTION);
    }

    private void restart(KafkaConnect connect) {
        connect.restartWorker();
        connect.awaitConnectors();
        rig.accrete.settle();
    }

    /** A table with no key can have none. */
    private boolean hasHistory() {
        return kind != Kind.BAG && seed % 4 != 0;
    }

    /** Debezium sends no DDL of PostgreSQL's, so a held table may stop some transactions before the statement. */
    private boolean stopsEarly() {
        return rig.connect.isPresent() && database.isPostgres();
    }

    private Writer newWriter() {
        return new Writer(source, keys, Writer.BUSY, hasHistory() || stopsEarly() ? moments::note : session -> {});
    }

    private void playOwnTable() {
        connect();
        source.sql(
                OnSharedProject.TABLE,
                IntStream.range(0, keys)
                        .mapToObj(id -> "(" + id + ", 0, 'row " + id + "')")
                        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        // Two buckets are enough to have several. Spark merges a table that is copy-on-write, and no other this small.
        source.sink("buckets: 2\ncopy-on-write: " + (seed % 3 == 0) + "\nhistory: " + hasHistory() + kind.sink);
        if (kind == Kind.BAG && database.isPostgres()) {
            source.sql("ALTER TABLE t REPLICA IDENTITY FULL");
        } else if (kind == Kind.CHILD) {
            source.sql(
                    "CREATE TABLE parent (id INT PRIMARY KEY)",
                    "INSERT INTO parent VALUES (0), (1)",
                    "ALTER TABLE t ADD parent INT, ADD FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE SET NULL",
                    "UPDATE t SET parent = id % 2");
        }
        moments.note(source.server);
        writer = newWriter();
        Unsafe unsafe = !phase.reads() && !fault.losesEvents() && random.nextBoolean() ? unsafe() : null;
        List<String> point = List.of();
        if (phase != Phase.BOOTSTRAP) {
            source.onboard();
        }
        try (Trap trap = new Trap(phase.commit(source.table, random.nextBoolean()), random.nextBoolean())) {
            rig.trap = trap;
            begin();
            trap.awaitSprung();
            if (unsafe != null) {
                writer.close();
                point = source.rows();
                unsafeAt = Instant.now();
                alter(unsafe.statement);
                writer = newWriter();
            } else if (random.nextBoolean()) {
                alterSafely();
            }
            if (kind == Kind.CHILD) {
                alter("DELETE FROM parent WHERE id = 0");
            }
            writer.awaitMore();
            rig.connect.filter(connect -> fault != Fault.LOST_LOG).ifPresent(this::disturb);
            fault.strike(rig, database, source);
        }
        rig.revive();
        Throwable lostConnection = catchThrowable(writer::close);
        assertThat(lostConnection == null || fault.breaksConnections())
                .as("the writer's %s", lostConnection)
                .isTrue();
        source.close();
        connect();
        try (Writer more = newWriter()) {
            more.awaitMore();
        }
        judge(unsafe, point);
        if (phase == Phase.UPKEEP) {
            rig.accrete.configure("upkeep: {interval: 1d}\n");
        }
        source.offboard();
        source.close();
    }

    /** Just before the round's own fault, so that the connector's replay falls into the recovery from that. */
    private void disturb(KafkaConnect connect) {
        switch (random.nextInt(3)) {
            case 0 -> {
                statements.add("a kill of Kafka Connect");
                connect.restartWorker();
            }
            case 1 -> {
                statements.add("a kill of Debezium's broker");
                connect.restartBroker();
            }
            default -> {}
        }
    }

    private void connect() {
        source = new Source(database.endpoint(), rig.accrete, database.name(), "seed" + seed);
    }

    private void begin() {
        switch (phase) {
            case BOOTSTRAP -> rig.accrete.onboard(source.name);
            case TRIAL, GIT_COMMIT, BASE_SCHEMA, CDC_SCHEMA -> add("INT");
            case BACKFILL ->
                add("INT NOT NULL DEFAULT " + (database.isPostgres() ? "floor(random() * 100)" : "(id % 100)"));
            case REONBOARDING -> rig.accrete.succeed("reonboard", source.name, "--reason", "a test");
            case UPKEEP -> rig.accrete.configure("upkeep: {interval: 12s}\n");
            case STREAMING, MERGE -> {}
        }
    }

    private void alterSafely() {
        switch (random.nextInt(4)) {
            case 0 -> add("INT");
            case 1 -> add("BIGINT DEFAULT 7");
            case 2 -> alter(retype("note", "VARCHAR(90)"));
            default -> alter(retype("id", "BIGINT"));
        }
    }

    private void add(String type) {
        String column = "added_" + statements.size();
        alter("ALTER TABLE t ADD " + column + " " + type);
        IntStream.range(0, 20)
                .forEach(row ->
                        source.sql("UPDATE t SET " + column + " = " + row + " WHERE id = " + random.nextInt(keys)));
    }

    private String retype(String column, String type) {
        return "ALTER TABLE t " + (database.isPostgres() ? "ALTER " + column + " TYPE " : "MODIFY " + column + " ")
                + type;
    }

    private Unsafe unsafe() {
        return List.of(
                        new Unsafe("ALTER TABLE t DROP note", "drop-column note"),
                        new Unsafe("ALTER TABLE t RENAME COLUMN note TO remark", "rename-column note"),
                        new Unsafe(retype("note", "VARCHAR(10)"), "narrow-type note"),
                        new Unsafe("TRUNCATE TABLE t", "remove-rows"))
                .get(random.nextInt(4));
    }

    private void alter(String statement) {
        statements.add(statement);
        source.sql(statement);
    }

    private void judge(Unsafe unsafe, List<String> point) {
        settle();
        if (kind == Kind.MIRRORED) {
            assertThat(source.history()).noneMatch(entry -> entry.kind().equals("hold"));
        } else if (unsafe != null) {
            String[] words = unsafe.ruleAndColumn.split(" ", -1);
            if (stopsEarly()) {
                source.assertHeld(words[0]);
                moments.assertOneOfThoseUntil(unsafeAt, source.base());
            } else {
                source.assertHeld(words[0], point);
            }
            source.approve(words);
            settle();
        } else if (fault == Fault.LOST_LOG && (source.status().state() == State.HELD || !phase.reads())) {
            // A read that starts again may get by without that log; nothing else can.
            assertThat(source.status().findings()).extracting(Finding::rule).contains(Rule.INCOMPLETE_LOG);
            assertThat(Rows.column(source.base(), "id"))
                    .extracting(String::valueOf)
                    .doesNotContain(String.valueOf(Fault.UNLOGGED));
            source.reonboard();
        } else if (fault == Fault.LOST_TAIL && source.status().state() == State.HELD) {
            assertThat(source.status().findings()).extracting(Finding::rule).containsExactly(Rule.INCOMPLETE_LOG);
            source.reonboard();
        }
        source.assertCurrent();
        assertThat(Rows.column(source.cdc(), "_accrete_position")).doesNotHaveDuplicates();
        if (hasHistory()) {
            rig.moments.addAndGet(
                    moments.assertKnownTo(Rows.table(source.status().history().metadata())));
        }
        assertThat(rig.wrongTotals).isEmpty();
        assertThat(rig.snapshots).hasValueGreaterThan(snapshotsBefore);
    }

    private void settle() {
        await().atMost(Accrete.PATIENCE).until(() -> {
            rig.revive();
            rig.accrete.settle();
            return source.status().state() != State.FAILED;
        });
    }

    @Override
    public String toString() {
        return "seed " + seed + ": " + fault + " in " + phase + " on "
                + database.endpoint().dialect().product() + ", " + kind + " " + statements;
    }
}
