package dev.accrete.gate;

import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.CheckFinding;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Judges the new and changed files among migrations that the check does not run. It must not pass what it has not read. */
public final class UnreadFiles {
    /** Flyway runs these at points of its own choosing. */
    static final Pattern CALLBACK = Pattern.compile(
            "(?i)(.*/)?((before|after)(Migrate|Each|Clean|Info|Validate|Baseline|Repair|Undo|Connect|Repeat|Versioned|CreateSchema)[^/]*|createSchema)\\.sql");

    /** Documents, and what migration tools keep beside the migrations. */
    private static final Pattern NO_MIGRATION =
            Pattern.compile("(?i)(.*/)?((readme|license|notice|changelog|contributing|codeowners|owners)(\\.txt)?"
                    + "|[^/]*\\.(md|markdown|rst|adoc|png|jpe?g|gif|svg|pdf|conf|toml|sum|lock|prisma)"
                    + "|(?![VRB]?\\d|R__)[^/]*\\.txt|meta/(_journal|\\d+_snapshot)\\.json)");

    private static final Pattern COMMENT = Pattern.compile("(?s)--[^\\n]*|/\\*(?!!).*?\\*/");
    private static final Pattern DDL = Pattern.compile(
            "(?i)(\\A|[;'\"$]|\\b(THEN|ELSE|BEGIN|LOOP)|/\\*!\\d*)\\s*"
                    + "((ALTER|DROP|RENAME|CREATE)\\s+(UNIQUE\\s+|UNLOGGED\\s+)?(TABLES?|TYPE|DOMAIN|INDEX)|DROP\\s+(SCHEMA|DATABASE)|TRUNCATE|CALL)\\s");

    private UnreadFiles() {}

    public static boolean isSql(String file) {
        return file.toLowerCase(Locale.ROOT).endsWith(".sql");
    }

    public static boolean mayBeMigration(String file) {
        return isSql(file) || !NO_MIGRATION.matcher(file).matches();
    }

    /** The error for a new or changed file that {@link #mayBeMigration}, unless the check runs it or it can do no harm. */
    static Optional<CheckFinding> error(String folder, String file, String text) {
        if (!isSql(file)) {
            return Optional.of(fault(
                    "this may be a migration, and the check runs only .sql files",
                    "if it is SQL, end its name with .sql. Otherwise let your tool run it:"
                            + " `accrete check --run COMMAND`.\nIf it changes no table, leave it out with --ignore",
                    folder + file));
        }
        return CALLBACK.matcher(file).matches()
                        && DDL.matcher(COMMENT.matcher(text).replaceAll(" ")).find()
                ? Optional.of(fault(
                        "this Flyway callback has DDL, and the check runs no callbacks",
                        "move the DDL into a versioned migration. If it changes no table that is copied, leave it out with --ignore",
                        folder + file))
                : Optional.empty();
    }

    private static CheckFinding fault(String message, String help, String file) {
        return CheckFinding.fault("unread-migration", Verdict.HOLD, message, help, file, 1);
    }
}
