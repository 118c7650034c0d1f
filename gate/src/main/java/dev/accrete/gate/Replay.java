package dev.accrete.gate;

import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Lets a real server say what SQL means: runs the starting point, then judges each statement of the change. */
public final class Replay {
    private Replay() {}

    /**
     * A finding does not stop the replay; SQL that does not run does.
     *
     * @param separately whether each file is a change of its own, so that a table which one creates counts in the next
     */
    public static Outcome of(
            Scratch scratch,
            String database,
            List<SqlFile> history,
            List<SqlFile> change,
            boolean separately,
            Scope scope) {
        List<CheckFinding> findings = new ArrayList<>();
        try (Session session = new Session(scratch, database)) {
            history.forEach(file -> session.run(file, (statement, settings) -> {}));
            session.execute("UNLOCK TABLES");
            Observer observer = new Observer(scratch.admin());
            Set<TableName> counted = new HashSet<>(scope.among(observer.shapes().keySet()));
            for (SqlFile file : change) {
                if (separately) {
                    counted.addAll(scope.among(observer.shapes().keySet()));
                }
                BiConsumer<Script.Statement, List<Observer.Seen>> judge = (statement, changes) -> {
                    Waivers waivers = new Waivers(file.name(), statement.comments());
                    changes.stream()
                            .filter(seen -> counted.contains(seen.table()))
                            .forEach(seen -> findings.addAll(scope.judge(
                                    seen.table(),
                                    seen.change(),
                                    Classifier.classify(scope.subject(seen.table()), seen.change()),
                                    file.name(),
                                    column -> statement.line() + CheckFinding.lineOf(column, statement.sql()),
                                    waivers)));
                    findings.addAll(waivers.faults(scope.hasProject()));
                };
                List<Script.Comment> trailing =
                        session.run(file, (statement, settings) -> judge.accept(statement, observer.changes(settings)));
                session.execute("UNLOCK TABLES");
                boolean last = file.equals(change.get(change.size() - 1));
                judge.accept(new Script.Statement("", 1, trailing), last ? observer.scan() : List.of());
            }
            Map<TableName, Shape> shapes = new TreeMap<>(observer.shapes());
            shapes.keySet().retainAll(counted);
            return new Outcome(findings, shapes);
        }
    }
}
