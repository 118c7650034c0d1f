package dev.accrete.control.status;

import dev.accrete.control.project.Project;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Follow;
import dev.accrete.core.text.Names;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.SourceDatabase;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** How many tables a database has beside the copied ones that are not copied, and that no pattern says anything about. */
public record NotCopied(String source, String database, long tables) {
    private static final int PATIENCE_SECONDS = 3;

    /** A source that does not answer at once is left out. */
    public static List<NotCopied> beside(Project project, List<TableId> copied) {
        return copied.stream()
                .collect(Collectors.groupingBy(
                        TableId::source, TreeMap::new, Collectors.mapping(TableId::name, Collectors.toSet())))
                .entrySet()
                .stream()
                .map(source -> CompletableFuture.supplyAsync(
                                () -> count(project, source.getKey(), source.getValue()),
                                task -> Threads.start("tables", task))
                        .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                        .exceptionally(failure -> {
                            LoggerFactory.getLogger(NotCopied.class)
                                    .debug("Not counting the tables of {}", source.getKey(), failure);
                            return List.of();
                        }))
                .toList()
                .stream()
                .flatMap(counted -> counted.join().stream())
                .toList();
    }

    private static List<NotCopied> count(Project project, String source, Set<TableName> copied) {
        Set<String> databases = copied.stream().map(TableName::database).collect(Collectors.toSet());
        Follow follow = project.settings().follow();
        try (SourceDatabase database = SourceDatabase.open(project.servers(source))) {
            Map<String, Long> counts = database.tables().stream()
                    .filter(table -> databases.contains(table.database()) && !copied.contains(table))
                    .filter(follow.wanted(source).or(follow.keptOut(source)).negate())
                    .collect(Collectors.groupingBy(TableName::database, TreeMap::new, Collectors.counting()));
            return counts.entrySet().stream()
                    .map(count -> new NotCopied(source, count.getKey(), count.getValue()))
                    .toList();
        }
    }

    public String describe(Project project) {
        String pattern = project.settings().label(new TableId(source, new TableName(database, "*")));
        return (tables == 1 ? "1 more table in " + database + " is" : tables + " more tables in " + database + " are")
                + " not copied. To copy all, and new ones as they come: accrete onboard --follow "
                + Names.shell(pattern);
    }
}
