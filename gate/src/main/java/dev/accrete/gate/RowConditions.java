package dev.accrete.gate;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Looks for DDL that runs only if some rows exist. The scratch server has none, so the replay may skip what production
 * runs. It goes by the words of a statement, and of the routines and variables that the statement names.
 */
final class RowConditions {
    private static final Pattern ROUTINE = Pattern.compile(
            "(?is)CREATE\\s+(?:OR\\s+REPLACE\\s+)?(?:DEFINER\\s*=\\s*\\S+\\s+)?(?:PROCEDURE|FUNCTION)\\s+"
                    + "(?:IF\\s+NOT\\s+EXISTS\\s+)?(?:[^\\s.(]+\\.)?[`\"]?(\\w+)");
    private static final Pattern ASSIGNED = Pattern.compile("(?i)(@\\w+)\\s*:?=|\\bINTO\\s+(@\\w+)");
    private static final Pattern NAME = Pattern.compile("@?\\w+");
    private static final Pattern RUNNING = Pattern.compile("(?i)(DO|CALL|PREPARE|SELECT|SET)\\b");
    private static final Pattern DDL =
            Pattern.compile("(?i)\\b(ALTER\\s+(TABLE|TYPE)|DROP\\s+TABLE|RENAME\\s+TABLE|TRUNCATE)\\s");
    private static final Pattern CONDITION =
            Pattern.compile("(?i)\\b(IF(?!\\s+(NOT\\s+)?EXISTS\\s+[\\w`\"])|CASE|LOOP|WHILE|WHERE|EXCEPTION)\\b");

    /** The catalog is the same on the scratch server as in production, so a condition on that is no problem. */
    private static final Pattern ROWS = Pattern.compile(
            "(?i)\\b(FROM|JOIN)\\s+[`\"]?+(?!information_schema|pg_|dual\\b)\\w|\\b(IF\\s+(NOT\\s+)?FOUND|ROW_COUNT)\\b");

    /** DDL whose text is put together as it runs, or that is about a type, may concern any table. */
    private static final Pattern ANY_TABLE = Pattern.compile("(?i)ALTER\\s+TYPE|%[Is]|\\|\\||\\bCONCAT\\s*\\(");

    /** The text that each routine and each variable was made from, by its name in small letters. */
    private final Map<String, String> definitions = new HashMap<>();

    /** Takes in a statement that is not itself checked. */
    void learn(SqlScript.Statement statement) {
        running(statement.sql());
    }

    Optional<CheckFinding> warning(SqlFile file, SqlScript.Statement statement, Set<TableName> checked) {
        return running(statement.sql())
                .filter(text -> DDL.matcher(text).find()
                        && CONDITION.matcher(text).find()
                        && ROWS.matcher(text).find())
                .filter(text ->
                        ANY_TABLE.matcher(text).find() || checked.stream().anyMatch(table -> names(text, table)))
                .map(text -> CheckFinding.fault(
                        "conditional-ddl",
                        Verdict.PROVE,
                        "whether this DDL runs depends on rows, and the scratch server has none, so it may not have been checked",
                        "take the DDL out of the condition, or check a migrated copy of production with --database",
                        file.name(),
                        statement.line()));
    }

    private static boolean names(String text, TableName table) {
        return Names.word(table.table()).matcher(text).find();
    }

    /** All the text that the statement may run. Empty if it only defines something, or can have no DDL inside it. */
    private Optional<String> running(String sql) {
        Matcher routine = ROUTINE.matcher(sql);
        boolean isRoutine = routine.lookingAt();
        if (!isRoutine && !RUNNING.matcher(sql).lookingAt()) {
            return Optional.empty();
        }
        // A variable that is only assigned here has nothing of its earlier value.
        String whole = sql
                + NAME.matcher(ASSIGNED.matcher(sql).replaceAll(" "))
                        .results()
                        .map(name -> name.group().toLowerCase(Locale.ROOT))
                        .distinct()
                        .map(definitions::get)
                        .filter(Objects::nonNull)
                        .flatMap(String::lines)
                        .distinct()
                        .collect(joining("\n", "\n", ""));
        List<String> defined = isRoutine
                ? List.of(routine.group(1))
                : ASSIGNED.matcher(sql)
                        .results()
                        .map(found -> found.group(1) != null ? found.group(1) : found.group(2))
                        .toList();
        defined.forEach(name -> definitions.put(name.toLowerCase(Locale.ROOT), whole));
        return defined.isEmpty() ? Optional.of(whole) : Optional.empty();
    }
}
