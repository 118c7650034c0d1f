package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Column;
import dev.accrete.core.text.Names;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The project's policy on columns that must not be copied unless a person says so.
 *
 * @param names patterns with *, in any letter case
 * @param commentMarker text that marks a column through its comment
 */
public record Sensitive(List<String> names, @Nullable String commentMarker) {
    public static final Sensitive NONE = new Sensitive(List.of(), null);

    public Sensitive {
        names = List.copyOf(requireNonNullElse(names, List.of()));
        if (commentMarker != null && commentMarker.isBlank()) {
            throw AccreteException.usage("comment-marker is empty", "give the text to look for, or remove the setting");
        }
    }

    public boolean matches(Column column) {
        String comment = column.comment();
        return (commentMarker != null
                        && comment != null
                        && comment.toLowerCase(Locale.ROOT).contains(commentMarker.toLowerCase(Locale.ROOT)))
                || names.stream()
                        .anyMatch(pattern -> Names.glob(pattern, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                                .matcher(column.name())
                                .matches());
    }
}
