package dev.accrete.gate.fuzz;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import dev.accrete.gate.Observer;
import dev.accrete.gate.Scratch;
import dev.accrete.gate.Session;
import dev.accrete.gate.SqlFile;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.SqlConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Runs random migrations on a scratch server, watches them as the check does, and compares the rows before and after. */
final class Fuzzer implements AutoCloseable {
    private static final TableName TABLE = new TableName("app", "t");
    private static final int ATTEMPTS_A_TABLE = 12;

    final Tally tally = new Tally();

    private final Dialect dialect;
    private final TableConfig config;
    private final Session session;
    private final Observer observer;
    private final SourceDatabase catalog;
    private final SqlConnection reader;

    /** All that has run for the present table, for whoever has to understand a fault. */
    private final List<String> story = new ArrayList<>();

    /** The server cannot read the table, as when a virtual column's expression fails on a row. */
    private static final class Unreadable extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Unreadable(SqlConnection.Refused cause) {
            super(cause);
        }
    }

    Fuzzer(Dialect dialect, Scratch server) {
        this.dialect = dialect;
        config = new TableConfig(new TableId("main", TABLE), TABLE.toString(), dialect, Sink.NONE, Sensitive.NONE);
        session = server.session(TABLE.database());
        if (dialect != Dialect.POSTGRES) {
            run(MySqlGenerator.ZONE);
        }
        observer = session.observe();
        catalog = SourceDatabase.open(session.endpoint());
        reader = SqlConnection.open(session.endpoint());
    }

    /** Makes a table for each seed from this one on, until so many migrations have run. */
    void run(long firstSeed, int migrations, Consumer<String> faults) {
        for (long seed = firstSeed; tally.migrations() < migrations; seed++) {
            story.clear();
            String heading = "seed " + seed + ": ";
            Dice dice = new Dice(seed);
            try {
                migrateOneTable(
                                dialect == Dialect.POSTGRES
                                        ? new PostgresGenerator(dice)
                                        : new MySqlGenerator(dice, dialect == Dialect.MARIADB))
                        .ifPresent(fault -> faults.accept(heading + fault + "\n"
                                + String.join(";\n", story).indent(4)));
            } catch (Unreadable e) {
                tally.countUnreadable();
            }
        }
    }

    private Optional<String> migrateOneTable(Generator generator) {
        run(generator.reset());
        if (!run(generator.table())) {
            return Optional.empty();
        }
        if (observer.changes().stream().anyMatch(seen -> seen.change().has(Effect.Kind.UNKNOWN))) {
            return Optional.of("the new table was misread");
        }
        Trial.State before = null;
        for (int attempt = 0; attempt < ATTEMPTS_A_TABLE; attempt++) {
            if (before == null) {
                Shape shape = observer.shapes().get(TABLE);
                generator.rows(shape).forEach(this::run);
                run(generator.reset());
                before = state(generator, shape);
            }
            boolean ran = run(generator.migration(before.shape()));
            List<Change> changes = !ran
                    ? List.of()
                    : observer.changes().stream()
                            .filter(seen -> seen.table().equals(TABLE))
                            .map(Observer.TableChange::change)
                            .toList();
            run(generator.reset());
            if (ran) {
                // The observer adds a second change where the catalog corrects the first.
                Trial trial = new Trial(
                        config,
                        before,
                        state(generator, catalog.describe(TABLE).orElseThrow()),
                        changes.stream().limit(1).toList(),
                        changes.isEmpty() ? before.shape() : changes.get(0).after());
                tally.count(trial);
                if (trial.fault().isPresent()) {
                    return trial.fault()
                            .map(fault -> fault + "\nThe findings were: " + Finding.rules(trial.findings(), ", "));
                }
                before = trial.findings().isEmpty() ? trial.after() : null;
            }
        }
        return Optional.empty();
    }

    private Trial.State state(Generator generator, Shape shape) {
        try {
            return new Trial.State(shape, rows(generator, shape));
        } catch (SqlConnection.Refused e) {
            throw new Unreadable(e);
        }
    }

    private Map<String, Map<String, String>> rows(Generator generator, Shape shape) {
        List<Column> columns = shape.columns();
        Map<String, Map<String, String>> rows = new TreeMap<>();
        reader.query(
                "SELECT id, " + columns.stream().map(generator::text).collect(joining(", ")) + " FROM " + TABLE,
                row -> {
                    Map<String, String> values = new HashMap<>();
                    for (int i = 0; i < columns.size(); i++) {
                        values.put(columns.get(i).name(), row.getString(i + 2));
                    }
                    return rows.put(row.getString(1), values);
                });
        return rows;
    }

    /** Returns whether the server took all of it. */
    private boolean run(String sql) {
        try {
            session.run(new SqlFile("fuzz.sql", sql), statement -> {});
            story.add(sql);
            return true;
        } catch (AccreteException refused) {
            if (!refused.getMessage().contains("the server refused")) {
                throw refused;
            }
            return false;
        }
    }

    @Override
    public void close() {
        reader.close();
        catalog.close();
        session.close();
    }
}
