package dev.accrete.gate;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.CheckFinding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A folder of migrations, split into those that the base commit has and the new ones to check.
 *
 * @param findings about old migrations that were edited or removed, new ones that sort before old ones, and files that are not run
 */
public record Migrations(List<SqlFile> history, List<SqlFile> change, List<CheckFinding> findings) {
    /** Flyway's undo files, and the down files of golang-migrate and Diesel. */
    private static final Pattern UNDOING =
            Pattern.compile("(?i)(.*/)?(U\\d[\\d._]*__[^/]*|([^/]*\\.)?(down|undo|rollback))\\.sql");

    private static final Pattern FLYWAY = Pattern.compile("(?i)(?:.*/)?([VB])(\\d[\\d._]*)__[^/]*");
    private static final Pattern REPEATABLE = Pattern.compile("(?i)(.*/)?R__[^/]*");

    /**
     * Orders the files as their tool would run them.
     *
     * @param folder what the files' names start with, in findings
     * @param before the files at the base that may be migrations, by their paths in the folder
     */
    public static Migrations of(String folder, Map<String, String> before, Map<String, String> now) {
        List<String> old = ordered(folder, before.keySet());
        List<String> current = ordered(folder, now.keySet());
        List<CheckFinding> findings = new ArrayList<>();
        List<SqlFile> change = new ArrayList<>();
        String help =
                "databases that have run it will not run it again: restore it, and put the change in a new migration";
        for (String file : old) {
            String text = now.get(file);
            if (!isRepeatable(file)
                    && (text == null
                            || !text.strip()
                                    .equals(requireNonNull(before.get(file)).strip()))) {
                findings.add(CheckFinding.fault(
                        "edited-migration",
                        Verdict.HOLD,
                        "an old migration was " + (text == null ? "removed or renamed" : "edited"),
                        help,
                        folder + file,
                        1));
            }
        }
        new TreeMap<>(now).forEach((file, text) -> {
            if (!text.equals(before.get(file))) {
                UnreadFiles.error(folder, file, text).ifPresent(findings::add);
            }
        });
        Optional<String> last = old.stream().filter(file -> !isRepeatable(file)).reduce((earlier, later) -> later);
        for (String file : current) {
            String text = requireNonNull(now.get(file));
            if (!before.containsKey(file) || (isRepeatable(file) && !text.equals(before.get(file)))) {
                change.add(new SqlFile(folder + file, text));
                last.filter(newest -> compare(file, newest) < 0)
                        .ifPresent(newest -> findings.add(CheckFinding.fault(
                                "migration-order",
                                Verdict.PROVE,
                                "it sorts before " + newest
                                        + ", which may have run already; it is judged as if it ran last",
                                "give it a later number",
                                folder + file,
                                1)));
            }
        }
        return new Migrations(
                old.stream()
                        .map(file -> new SqlFile(folder + file, requireNonNull(before.get(file))))
                        .toList(),
                change,
                findings);
    }

    private static List<String> ordered(String folder, Set<String> files) {
        // A Flyway baseline stands for the versions up to its own, which are run here in its place if they are there.
        boolean hasFirstVersions = files.stream()
                .anyMatch(file -> kind(file).equals("V")
                        && files.stream().noneMatch(other -> kind(other).equals("B") && compare(other, file) < 0));
        List<String> ordered = files.stream()
                .filter(file -> UnreadFiles.isSql(file)
                        && !UNDOING.matcher(file).matches()
                        && !UnreadFiles.CALLBACK.matcher(file).matches()
                        && !(hasFirstVersions && kind(file).equals("B")))
                .sorted(((Comparator<String>) Migrations::compare).thenComparing(Comparator.naturalOrder()))
                .toList();
        ordered.stream()
                .filter(file -> !isRepeatable(file) && !file.matches(".*\\d.*"))
                .forEach(file -> {
                    throw AccreteException.usage(
                            folder + file + " has no number, so its place among the migrations is not known",
                            "number it, or name the files with --schema and --change");
                });
        return ordered;
    }

    private static String kind(String file) {
        Matcher flyway = FLYWAY.matcher(file);
        return flyway.matches() ? flyway.group(1).toUpperCase(Locale.ROOT) : "";
    }

    private static boolean isRepeatable(String file) {
        return REPEATABLE.matcher(file).matches();
    }

    static int compare(String one, String other) {
        int kinds = Boolean.compare(isRepeatable(one), isRepeatable(other));
        return kinds != 0 ? kinds : sortKey(one).compareTo(sortKey(other));
    }

    /**
     * Sorts the numbers in a name by their value. A Flyway file is sorted by its version alone, whatever its folder.
     */
    private static String sortKey(String file) {
        Matcher flyway = FLYWAY.matcher(file);
        String key = flyway.matches()
                ? flyway.group(2).replace('_', '.')
                : file.toLowerCase(Locale.ROOT).replace('/', '\0').replace('_', '\1');
        return Pattern.compile("\\d+")
                .matcher(key)
                .replaceAll(number -> "0".repeat(Math.max(0, 30 - number.group().length())) + number.group());
    }
}
