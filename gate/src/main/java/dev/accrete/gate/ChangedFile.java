package dev.accrete.gate;

import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A file that differs from the base's.
 *
 * @param firstLine the number of the first line that differs
 * @param text the lines from there to the last that differs
 */
public record ChangedFile(String name, boolean isNew, int firstLine, String text) {
    private static final Pattern MIGRATION =
            Pattern.compile("(?i).*(migrat|change-?(log|set)|alembic|(^|/)versions/).*");
    private static final Pattern COMMENT = Pattern.compile("(?:<!--|/\\*|//|--|#)(.*?)(?:-->|\\*/|$)");

    /** {@code before} is empty for a new file. */
    public static ChangedFile of(String name, String before, String now) {
        List<String> old = before.lines().toList();
        List<String> lines = now.lines().toList();
        int start = 0;
        while (start < Math.min(old.size(), lines.size()) && old.get(start).equals(lines.get(start))) {
            start++;
        }
        int kept = 0;
        while (start + kept < Math.min(old.size(), lines.size())
                && old.get(old.size() - 1 - kept).equals(lines.get(lines.size() - 1 - kept))) {
            kept++;
        }
        return new ChangedFile(
                name, before.isEmpty(), start + 1, String.join("\n", lines.subList(start, lines.size() - kept)));
    }

    boolean looksLikeMigration() {
        return MIGRATION.matcher(name).matches();
    }

    /** Django puts an application's name before a model's, so a table counts without its first word too. */
    boolean namesTable(TableName table) {
        return names(table.table()) || names(table.table().replaceFirst("^[^_]+_", ""));
    }

    boolean names(@Nullable String word) {
        return word != null && Names.word(word).matcher(text).find();
    }

    int lineOf(TableName table, @Nullable String column) {
        return firstLine + CheckFinding.lineOf(names(column) ? column : table.table(), text);
    }

    /** The comments of any language, as SQL would have them. */
    List<SqlScript.Comment> comments() {
        List<String> lines = text.lines().toList();
        return IntStream.range(0, lines.size())
                .boxed()
                .flatMap(i -> COMMENT.matcher(lines.get(i))
                        .results()
                        .map(comment -> new SqlScript.Comment("--" + comment.group(1), firstLine + i)))
                .toList();
    }
}
