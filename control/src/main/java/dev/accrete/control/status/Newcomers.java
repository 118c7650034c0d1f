package dev.accrete.control.status;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.Survey;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.text.Json;
import dev.accrete.plan.facts.State;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The tables that a pattern wants and that are not onboarded, as they were last seen. Nothing is lost with the file. */
public record Newcomers(int version, List<Newcomer> tables) {
    private static final String FILE = ".accrete/newcomers.json";

    public record Newcomer(TableId id, State state, String detail, List<Finding> findings) {}

    public static List<Newcomer> refused(Survey.Result survey) {
        return survey.refused().entrySet().stream()
                .map(table -> new Newcomer(table.getKey(), State.REFUSED, "", table.getValue()))
                .toList();
    }

    public static Newcomer inReview(TableId table) {
        return new Newcomer(
                table, State.IN_REVIEW, "waiting for the branch " + table.reviewBranch() + " to be merged", List.of());
    }

    /** Without those that have been onboarded since. */
    public static List<Newcomer> read(Project project) {
        return TextFiles.read(project.root(), FILE, Integer.MAX_VALUE).stream()
                .flatMap(text -> Json.read(text, Newcomers.class).tables.stream())
                .filter(table -> !project.isOnboarded(table.id))
                .toList();
    }

    /** Replaces one source's tables, and returns those that were not there like this. */
    public static List<Newcomer> note(Project project, String source, List<Newcomer> its) {
        List<Newcomer> before = read(project);
        List<Newcomer> all = Stream.concat(
                        before.stream().filter(table -> !table.id.source().equals(source)), its.stream())
                .sorted(Comparator.comparing(Newcomer::id))
                .toList();
        if (!all.equals(before)) {
            TextFiles.write(project.root().resolve(FILE), Json.write(new Newcomers(1, all)), false);
        }
        Set<Newcomer> known = Set.copyOf(before);
        return its.stream().filter(table -> !known.contains(table)).toList();
    }
}
