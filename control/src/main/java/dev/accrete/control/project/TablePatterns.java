package dev.accrete.control.project;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Follow;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.text.Names;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Tables as the command line names them: [source:]database.table, with * for any text. */
public final class TablePatterns {
    private TablePatterns() {}

    /** The source that a pattern starts with, if it starts with one of the project's. */
    static Optional<String> source(Settings settings, String pattern) {
        return settings.sources().keySet().stream()
                .filter(source -> pattern.startsWith(source + ":"))
                .findFirst();
    }

    /** The pattern with its source in front. */
    static String qualified(Settings settings, String pattern) {
        if (source(settings, pattern).isPresent()) {
            return pattern;
        }
        if (settings.sources().size() > 1 || pattern.matches(Settings.SOURCE_NAME + ":.*")) {
            throw noSource(settings, pattern);
        }
        // It is checked as it was typed.
        Follow.NONE.adding(List.of(pattern), List.of());
        return settings.sources().keySet().iterator().next() + ":" + pattern;
    }

    private static AccreteException noSource(Settings settings, String pattern) {
        return AccreteException.usage(
                "'" + pattern + "' does not say which source it is in",
                "put one of these in front: "
                        + String.join(": ", settings.sources().keySet()) + ":");
    }

    /**
     * Fails on a pattern that matches nothing.
     *
     * @param among what the candidates are, for the message
     */
    public static List<TableId> select(
            Settings settings, List<String> patterns, Collection<TableId> candidates, String among) {
        Set<TableId> selected = new TreeSet<>();
        for (String pattern : patterns) {
            Optional<String> source = source(settings, pattern);
            if (source.isEmpty() && settings.sources().size() > 1) {
                throw noSource(settings, pattern);
            }
            String name =
                    pattern.substring(source.map(prefix -> prefix.length() + 1).orElse(0));
            List<TableId> inSource = candidates.stream()
                    .filter(table -> source.map(table.source()::equals).orElse(true))
                    .sorted()
                    .toList();
            List<TableId> matches = matching(inSource, Names.glob(name, 0));
            if (matches.isEmpty()) {
                List<TableId> alike = matching(
                        inSource,
                        Names.glob("*" + name.substring(name.lastIndexOf('.') + 1) + "*", Pattern.CASE_INSENSITIVE));
                List<TableId> shown = alike.isEmpty() ? inSource : alike;
                throw AccreteException.usage(
                        "no table " + among + " matches '" + pattern + "'",
                        "write database.table, or a pattern such as 'shop.*'. "
                                + (shown.isEmpty()
                                        ? "There is none " + among
                                        : "There are: "
                                                + shown.stream()
                                                        .limit(10)
                                                        .map(settings::label)
                                                        .collect(joining(", ")))
                                + (shown.size() > 10 ? ", ..." : ""));
            }
            selected.addAll(matches);
        }
        return List.copyOf(selected);
    }

    public static boolean matches(Settings settings, List<String> patterns, TableId table) {
        return patterns.stream()
                .anyMatch(pattern -> Names.glob(pattern, 0)
                        .matcher(
                                source(settings, pattern).isPresent()
                                        ? table.toString()
                                        : table.name().toString())
                        .matches());
    }

    /** Onboarded tables; all of them if there are no patterns. */
    public static List<ProjectTable> onboarded(Project project, List<String> patterns) {
        List<ProjectTable> tables = project.tables();
        if (patterns.isEmpty()) {
            return tables;
        }
        Set<TableId> chosen = Set.copyOf(select(
                project.settings(),
                patterns,
                tables.stream().map(ProjectTable::id).toList(),
                "that is onboarded"));
        return tables.stream().filter(table -> chosen.contains(table.id())).toList();
    }

    private static List<TableId> matching(List<TableId> tables, Pattern pattern) {
        return tables.stream()
                .filter(table -> pattern.matcher(table.name().toString()).matches())
                .toList();
    }
}
