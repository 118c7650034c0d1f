package dev.accrete.source.mysql;

import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** A foreign key that changes its own table's rows. Its columns' names are in small letters. */
public record ForeignKey(
        String name,
        List<String> columns,
        TableName parent,
        List<String> referenced,
        OnDelete onDelete,
        boolean actsOnUpdate) {
    public enum OnDelete {
        NOTHING,
        CASCADE,
        SET_NULL
    }

    private static final String NAME = "`(?:[^`]|``)+`";
    private static final String NAMES = "\\((" + NAME + "(?:, ?" + NAME + ")*)\\)";
    private static final Pattern DECLARED = Pattern.compile(
            "^  CONSTRAINT (" + NAME + ") FOREIGN KEY " + NAMES + " REFERENCES (" + NAME + "(?:\\." + NAME + ")?) "
                    + NAMES + "([A-Z ]*),?$",
            Pattern.MULTILINE);

    /** From SHOW CREATE TABLE, since information_schema hides foreign keys from an account that has only SELECT. */
    static List<ForeignKey> acting(TableName table, String definition) {
        return DECLARED.matcher(definition)
                .results()
                .map(found -> {
                    List<String> parent = names(found.group(3));
                    String actions = found.group(5);
                    return new ForeignKey(
                            names(found.group(1)).get(0),
                            names(found.group(2).toLowerCase(Locale.ROOT)),
                            new TableName(
                                    parent.size() > 1 ? parent.get(0) : table.database(),
                                    parent.get(parent.size() - 1)),
                            names(found.group(4).toLowerCase(Locale.ROOT)),
                            actions.contains("ON DELETE CASCADE")
                                    ? OnDelete.CASCADE
                                    : actions.contains("ON DELETE SET NULL") ? OnDelete.SET_NULL : OnDelete.NOTHING,
                            actions.matches(".*ON UPDATE (CASCADE|SET NULL).*"));
                })
                .filter(key -> key.onDelete != OnDelete.NOTHING || key.actsOnUpdate)
                .toList();
    }

    private static List<String> names(String quoted) {
        return Pattern.compile(NAME)
                .matcher(quoted)
                .results()
                .map(name ->
                        name.group().substring(1, name.group().length() - 1).replace("``", "`"))
                .toList();
    }
}
