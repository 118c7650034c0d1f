package dev.accrete.control.table;

import dev.accrete.control.project.Decisions;
import dev.accrete.control.project.Ownership;
import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.state.Hold;
import dev.accrete.core.text.Names;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.Lake;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Puts a base table back to a snapshot that was tagged before a decision. */
public final class Restoration {
    private Restoration() {}

    /** Oldest first. */
    public static List<String> tags(Project project, ProjectTable table) {
        return withBase(project, table, base -> base.kept().tags());
    }

    /** Returns the tag that the table's present state gets. The table no longer follows its source, so it is held. */
    public static String restore(Project project, ProjectTable table, String tag, String reason) {
        return withBase(project, table, base -> {
            if (!base.kept().tags().contains(tag)) {
                throw AccreteException.usage(
                        table.config().label() + " has no tag " + tag,
                        "`accrete restore " + Names.shell(table.config().label()) + "` lists them");
            }
            String present = base.kept().add(Policy.NONE).orElseThrow();
            String message = Decisions.user(project) + " restored the table to " + tag + ": " + reason;
            base.kept()
                    .restore(
                            tag,
                            Hold.starting(
                                    List.of(table.config().rebuildFinding(Rule.UNKNOWN_CHANGE, null, message)),
                                    "(a restore)",
                                    0,
                                    Instant.now()));
            return present;
        });
    }

    private static <T> T withBase(Project project, ProjectTable table, Function<BaseTable, T> work) {
        Supplier<AccreteException> absent = () ->
                AccreteException.usage(table.config().label() + " is not in the lake yet", "run `accrete sync` first");
        try (Lake lake = project.existingLake().orElseThrow(absent)) {
            Ownership ownership = new Ownership(project);
            ownership.requireLakeAtHome(lake);
            BaseTable base = new BaseTable(lake.find(table.lakeName()).orElseThrow(absent));
            ownership.require(base, table.lakeName());
            return work.apply(base);
        }
    }
}
