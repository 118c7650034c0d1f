package dev.accrete.gate;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of Flyway's placeholders, which a migration writes as ${name} in any letter case. */
public final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([\\w:.-]+)}");

    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public Placeholders(Map<String, String> given, String defaultDatabase) {
        values.put("flyway:defaultSchema", defaultDatabase);
        values.putAll(given);
    }

    /** A placeholder that has no value stays, since in a string or a comment it may be meant as it is. */
    public SqlFile fill(SqlFile file) {
        return new SqlFile(
                file.name(),
                PLACEHOLDER
                        .matcher(file.text())
                        .replaceAll(
                                found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group()))));
    }

    static Optional<String> firstIn(String sql) {
        return PLACEHOLDER.matcher(sql).results().map(found -> found.group(1)).findFirst();
    }
}
