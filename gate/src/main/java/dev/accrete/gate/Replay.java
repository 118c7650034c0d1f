package dev.accrete.gate;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Lets a real server say what SQL means: runs the starting point, then judges each statement of the change. */
public final class Replay {
    private final Scope scope;
    private final Set<TableName> checked = new HashSet<>();
    private final RowConditions conditions = new RowConditions();

    /** Each table's changes. They are judged at the end, since what one needs can depend on those after it. */
    private final Map<TableName, List<Scope.Step>> steps = new HashMap<>();

    /** The parts of the report in their order, each a function of the findings for every table's every change. */
    private final List<Function<Map<TableName, List<List<CheckFinding>>>, List<CheckFinding>>> report =
            new ArrayList<>();

    /** The waivers of the statements whose changes are not judged yet. */
    private final Map<SqlScript.Statement, Waivers> waivers = new LinkedHashMap<>();

    private Replay(Scope scope) {
        this.scope = scope;
    }

    /**
     * Runs the history and checks the change. The replay carries on past a finding, and stops at SQL that fails.
     *
     * @param separately whether each file is a change of its own, so that a table which one creates counts in the next
     */
    public static CheckResult of(
            Scratch scratch,
            String database,
            List<SqlFile> history,
            List<SqlFile> change,
            boolean separately,
            Scope scope) {
        Replay replay = new Replay(scope);
        try (Session session = scratch.session(database)) {
            history.forEach(file -> session.run(file, replay.conditions::learn));
            Observer observer = session.observe();
            replay.checked.addAll(scope.checkedAmong(observer.shapes().keySet()));
            Set<TableName> earlier = Set.copyOf(observer.shapes().keySet());
            List<Map.Entry<SqlFile, SqlScript.Statement>> statements = new ArrayList<>();
            for (SqlFile file : change) {
                if (separately) {
                    replay.checked.addAll(scope.checkedAmong(observer.shapes().keySet()));
                }
                List<SqlScript.Comment> trailing = session.run(file, statement -> {
                    statements.add(Map.entry(file, statement));
                    replay.waivers.put(statement, new Waivers(file.name(), statement.comments()));
                    replay.conditions
                            .warning(file, statement, replay.checked)
                            .ifPresent(warning -> replay.report.add(judged -> List.of(warning)));
                    if (!session.isInTransaction()) {
                        replay.note(file, statement, observer.changes());
                    }
                });
                SqlScript.Statement end = new SqlScript.Statement("", 1, trailing);
                replay.waivers.put(end, new Waivers(file.name(), trailing));
                replay.note(
                        file, end, file.equals(change.get(change.size() - 1)) ? observer.scan() : observer.changes());
            }
            Map<TableName, Shape> shapes = new TreeMap<>(observer.shapes());
            shapes.forEach((table, shape) -> {
                if (!earlier.contains(table)) {
                    replay.noteNew(table, shape, statements);
                }
            });
            shapes.keySet().retainAll(replay.checked);
            return new CheckResult(replay.findings(), shapes);
        }
    }

    private void note(SqlFile file, SqlScript.Statement last, List<Observer.TableChange> changes) {
        Map<SqlScript.Statement, Waivers> written = new LinkedHashMap<>(waivers);
        waivers.clear();
        for (Observer.TableChange seen : changes) {
            if (checked.contains(seen.table())) {
                List<Scope.Step> ofTable = steps.computeIfAbsent(seen.table(), first -> new ArrayList<>());
                int index = ofTable.size();
                ofTable.add(new Scope.Step(seen.change(), finding -> {
                    SqlScript.Statement cause =
                            cause(scope.config(seen.table()), seen, finding).orElse(last);
                    return new Scope.Place(
                            file.name(),
                            cause.line() + CheckFinding.lineOf(finding.column(), cause.sql()),
                            requireNonNull(written.get(cause)));
                }));
                report.add(judged -> requireNonNull(judged.get(seen.table())).get(index));
            }
        }
        written.values().forEach(ofStatement -> report.add(judged -> ofStatement.faults(scope.hasProject())));
    }

    /** A new table is reported at the first statement that names it. */
    private void noteNew(TableName table, Shape shape, List<Map.Entry<SqlFile, SqlScript.Statement>> statements) {
        Pattern name = Names.word(table.table());
        Map.Entry<SqlFile, SqlScript.Statement> first = statements.stream()
                .filter(statement -> name.matcher(statement.getValue().sql()).find())
                .findFirst()
                .orElse(statements.get(0));
        report.add(judged -> scope.judgeNew(
                table, shape, first.getKey().name(), first.getValue().line()));
    }

    private List<CheckFinding> findings() {
        Map<TableName, List<List<CheckFinding>>> judged = new HashMap<>();
        steps.forEach((table, changes) -> judged.put(table, scope.judge(table, changes)));
        return report.stream().flatMap(part -> part.apply(judged).stream()).toList();
    }

    /** The statement of a transaction to report a finding at: the first one after which the finding applies. */
    private static Optional<SqlScript.Statement> cause(TableConfig config, Observer.TableChange seen, Finding finding) {
        return seen.steps().entrySet().stream()
                .filter(step ->
                        Classifier.classify(config, step.getValue()).stream().anyMatch(finding::isLike))
                .map(Map.Entry::getKey)
                .findFirst();
    }
}
