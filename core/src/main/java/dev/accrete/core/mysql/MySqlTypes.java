package dev.accrete.core.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.mysql.MySqlType.Clock;
import dev.accrete.core.mysql.MySqlType.Size;
import dev.accrete.core.text.Names;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads types as the server's catalog and contracts spell them. */
public final class MySqlTypes {
    private static final Pattern FORM = Pattern.compile(
            "(\\w+) *(?:\\((.*)\\))?( +unsigned)?( +zerofill)?(?: +character set +(\\w+))?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern NUMBERS = Pattern.compile(" *(\\d{1,5}) *(?:, *(\\d{1,2}) *)?");
    private static final Set<String> GEOMETRIES = Set.of(
            "geometry",
            "point",
            "linestring",
            "polygon",
            "multipoint",
            "multilinestring",
            "multipolygon",
            "geomcollection");

    private MySqlTypes() {}

    /** Parses a type. A text type that names no character set gets utf8mb4. */
    public static MySqlType parse(String type) {
        Matcher form = FORM.matcher(type.strip());
        if (!form.matches()) {
            return new MySqlType.Unsupported(type);
        }
        String name = form.group(1).toLowerCase(Locale.ROOT);
        String arguments = requireNonNullElse(form.group(2), "");
        boolean unsigned = form.group(3) != null || form.group(4) != null;
        String characterSet = CharacterSets.canonical(requireNonNullElse(form.group(5), CharacterSets.USUAL));
        if (name.equals("enum") || name.equals("set")) {
            List<String> labels = MySqlStrings.unquoteList(arguments);
            return labels.isEmpty() || characterSet.equals(CharacterSets.BINARY)
                    ? new MySqlType.Unsupported(type)
                    : new MySqlType.Labels(name.equals("set"), labels, characterSet);
        }
        Matcher numbers = NUMBERS.matcher(arguments);
        boolean sized = numbers.matches();
        if (!sized && !arguments.isEmpty()) {
            return new MySqlType.Unsupported(type);
        }
        int length = sized ? Integer.parseInt(numbers.group(1)) : 0;
        int scale = sized && numbers.group(2) != null ? Integer.parseInt(numbers.group(2)) : 0;
        return switch (name) {
            case "tinyint" -> new MySqlType.Int(1, unsigned);
            case "smallint" -> new MySqlType.Int(2, unsigned);
            case "mediumint" -> new MySqlType.Int(3, unsigned);
            case "int", "integer" -> new MySqlType.Int(4, unsigned);
            case "bigint" -> new MySqlType.Int(8, unsigned);
            case "decimal" -> new MySqlType.Decimal(length == 0 ? 10 : length, scale, unsigned);
            case "float", "double" -> new MySqlType.Floating(name.equals("double"), length, scale, unsigned);
            case "bit" -> new MySqlType.Bit(sized ? length : 1);
            case "char", "varchar" -> new MySqlType.Chars(name.equals("char"), sized ? length : 1, characterSet);
            case "binary", "varbinary" -> new MySqlType.Binary(name.equals("binary"), sized ? length : 1);
            case "tinytext", "text", "mediumtext", "longtext" ->
                new MySqlType.Text(Size.prefixed(name.replace("text", "")), characterSet);
            case "tinyblob", "blob", "mediumblob", "longblob" ->
                new MySqlType.Blob(Size.prefixed(name.replace("blob", "")));
            case "date", "time", "datetime", "timestamp" ->
                new MySqlType.Temporal(Names.constant(Clock.class, name), length);
            case "year" -> length == 2 ? new MySqlType.Unsupported(type) : new MySqlType.Year();
            case "uuid", "inet4", "inet6" -> Names.constant(MySqlType.Identifier.class, name);
            case "geometrycollection" -> new MySqlType.Opaque("geomcollection");
            case "json" -> new MySqlType.Document();
            case "vector" -> new MySqlType.Opaque("vector(" + (sized ? length : 2048) + ")");
            default -> GEOMETRIES.contains(name) ? new MySqlType.Opaque(name) : new MySqlType.Unsupported(type);
        };
    }
}
