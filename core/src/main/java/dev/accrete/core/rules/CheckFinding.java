package dev.accrete.core.rules;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.text.Names;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What `accrete check` reports: a {@link Finding} with its place, or a fault of the files themselves.
 *
 * @param before the column's type before the change, if the finding is about one
 * @param effect what the change does to the lake
 * @param accepted the reason of the approval or waiver that lets it pass
 */
public record CheckFinding(
        String rule,
        String severity,
        @Nullable String table,
        @Nullable String column,
        String message,
        String help,
        String file,
        int line,
        @Nullable String before,
        @Nullable String after,
        @Nullable String effect,
        @Nullable String accepted) {

    public static CheckFinding of(Finding finding, Change change, String file, int line) {
        String column = requireNonNullElse(finding.column(), "");
        String effect = switch (finding.severity().equals(Verdict.HOLD.severity())
                ? Verdict.HOLD
                : finding.rule().verdict()) {
            case NOTHING, APPLY -> "The lake table " + finding.table() + " follows by itself.";
            case BACKFILL ->
                "The lake table " + finding.table() + " reads the new column from the source for its old rows.";
            case PROVE ->
                "The lake table " + finding.table() + " carries on if no value changes, and is held otherwise.";
            case HOLD -> "Deployed as it is, this holds the lake table " + finding.table() + " until a person decides.";
        };
        return new CheckFinding(
                finding.rule().toString(),
                finding.severity(),
                finding.table(),
                finding.column(),
                finding.message(),
                finding.help(),
                file,
                line,
                type(change.before(), column),
                type(change.after(), change.renames().getOrDefault(column, column)),
                effect,
                null);
    }

    /** A finding about the checked files themselves, which concerns no table. */
    public static CheckFinding fault(String rule, Verdict gravity, String message, String help, String file, int line) {
        return new CheckFinding(
                rule, gravity.severity(), null, null, message, help, file, line, null, null, null, null);
    }

    private static @Nullable String type(@Nullable Shape shape, String column) {
        return shape == null
                ? null
                : shape.column(column)
                        .map(found -> found.type() + (found.nullable() ? "" : " not null"))
                        .orElse(null);
    }

    public CheckFinding accept(String reason, String consequence) {
        return new CheckFinding(
                rule,
                Verdict.APPLY.severity(),
                table,
                column,
                message,
                "nothing to do",
                file,
                line,
                before,
                after,
                consequence,
                reason);
    }

    /** An unsafe change that the policy decides is a warning, which says what readers will see. */
    public CheckFinding under(Policy policy, Finding finding) {
        if (accepted != null || !policy.covers(finding)) {
            return this;
        }
        return new CheckFinding(
                rule,
                Verdict.PROVE.severity(),
                table,
                column,
                message,
                "nothing to do, if its readers are ready for that",
                file,
                line,
                before,
                after,
                "By the policy, " + Remedies.consequence(finding.rule(), policy.of(finding.rule())),
                policy.reasonFor(List.of(finding)));
    }

    public CheckFinding at(String otherFile, int otherLine) {
        return new CheckFinding(
                rule, severity, table, column, message, help, otherFile, otherLine, before, after, effect, accepted);
    }

    /** About a table that a change creates, and which therefore stops nothing. */
    public static CheckFinding ofNewTable(
            String rule,
            Verdict gravity,
            String table,
            @Nullable String column,
            String message,
            String help,
            String effect) {
        return new CheckFinding(
                rule, gravity.severity(), table, column, message, help, "", 1, null, null, effect, null);
    }

    public CheckFinding withHelp(String other) {
        return new CheckFinding(
                rule, severity, table, column, message, other, file, line, before, after, effect, accepted);
    }

    public boolean isError() {
        return severity.equals(Verdict.HOLD.severity());
    }

    /** What the finding is about, as table.column, with any part left out that it does not have. */
    public String subject() {
        return Stream.of(table, column).filter(Objects::nonNull).collect(joining("."));
    }

    /** The first line of a text that has this name as a whole word, counting from zero; else zero. */
    public static int lineOf(@Nullable String name, String text) {
        if (name == null) {
            return 0;
        }
        Matcher found = Names.word(name).matcher(text);
        return found.find()
                ? (int) text.substring(0, found.start())
                        .chars()
                        .filter(character -> character == '\n')
                        .count()
                : 0;
    }
}
