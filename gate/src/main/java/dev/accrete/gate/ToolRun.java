package dev.accrete.gate;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Lets a team's own tool migrate the scratch server, to the base and then to the change, and judges what the server logs. */
public record ToolRun(MigrationCommand command, Path base, Path workingTree, List<ChangedFile> changed) {
    public CheckResult on(Scratch scratch, String database, Scope scope) throws IOException, InterruptedException {
        try (Session session = scratch.session(database)) {
            command.run(base, "a checkout of the base", session);
            Observer observer = session.observeOthers();
            Set<TableName> earlier = applications(observer.shapes().keySet(), scope);
            Set<TableName> checked = scope.checkedAmong(earlier);

            boolean wrote = command.run(workingTree, "the working tree", session);
            List<Observer.TableChange> changes = new ArrayList<>(observer.changes());
            changes.addAll(observer.scan());
            changes.removeIf(seen -> !checked.contains(seen.table()));
            Map<TableName, Shape> shapes = new TreeMap<>(observer.shapes());
            shapes.keySet().retainAll(applications(shapes.keySet(), scope));
            if (earlier.isEmpty() && shapes.isEmpty()) {
                throw AccreteException.usage(
                        "the command of --run connected to the scratch server, but made no table in its database",
                        "have the tool migrate the database that DATABASE_URL or JDBC_URL names");
            }

            Blame blame = new Blame(changed);
            List<CheckFinding> findings = judge(changes, blame, scope);
            shapes.forEach((table, shape) -> {
                if (!earlier.contains(table)) {
                    Scope.Place place = blame.of(table, null, 0);
                    findings.addAll(scope.judgeNew(table, shape, place.file(), place.line()));
                }
            });
            findings.addAll(blame.faults(scope.hasProject()));
            if (!wrote) {
                blame.migrations().forEach(file -> findings.add(notRun(file)));
            }
            shapes.keySet().retainAll(checked);
            return new CheckResult(findings, shapes);
        }
    }

    /** A project that copies a tool's own table would be held by a change to it, so there it counts. */
    private static Set<TableName> applications(Set<TableName> tables, Scope scope) {
        return tables.stream()
                .filter(table -> !Bookkeeping.has(table) || scope.isOnboarded(table))
                .collect(Collectors.toSet());
    }

    /** The findings in the order of the log. */
    private static List<CheckFinding> judge(List<Observer.TableChange> changes, Blame blame, Scope scope) {
        Map<TableName, List<Scope.Step>> steps = new HashMap<>();
        for (Observer.TableChange seen : changes) {
            List<Scope.Step> ofTable = steps.computeIfAbsent(seen.table(), first -> new ArrayList<>());
            List<String> touched = ofTable.stream()
                    .flatMap(step -> Classifier.classify(scope.config(seen.table()), step.change()).stream()
                            .map(Finding::column)
                            .distinct())
                    .toList();
            ofTable.add(new Scope.Step(
                    seen.change(),
                    finding -> blame.of(
                            seen.table(), finding.column(), Collections.frequency(touched, finding.column()))));
        }
        Map<TableName, Iterator<List<CheckFinding>>> judged = new HashMap<>();
        steps.forEach((table, ofTable) ->
                judged.put(table, scope.judge(table, ofTable).iterator()));
        List<CheckFinding> findings = new ArrayList<>();
        changes.forEach(
                seen -> findings.addAll(requireNonNull(judged.get(seen.table())).next()));
        return findings;
    }

    private static CheckFinding notRun(ChangedFile file) {
        return CheckFinding.fault(
                "unrun-migration",
                Verdict.PROVE,
                "this looks like a migration that is new or edited, but the command wrote nothing in the working tree",
                "check that the command reads its migrations from the current folder. If the file is none, leave it out with --ignore",
                file.name(),
                file.firstLine());
    }
}
