package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.mysql.CharacterSets;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlType.Size;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DataTypeContext;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The type that the server makes of a declaration: its synonyms, defaults and silent substitutions. */
final class TypeDeclarations {
    private static final int MOST_VARCHAR_BYTES = 65_535;

    private TypeDeclarations() {}

    /** The character set that the declaration itself names, if any. */
    static Optional<String> characterSet(StatementSyntax syntax, DataTypeContext type) {
        if (type.nchar() != null
                || type.NATIONAL_SYMBOL() != null
                || type.NVARCHAR_SYMBOL() != null
                || type.NCHAR_SYMBOL() != null) {
            return Optional.of("utf8mb3");
        }
        if (isJsonAsText(syntax, type)) {
            return Optional.of(CharacterSets.USUAL);
        }
        MySqlParser.CharsetWithOptBinaryContext clause = type.charsetWithOptBinary();
        if (clause == null) {
            return Optional.empty();
        }
        if (clause.ascii() != null || clause.unicode() != null) {
            return Optional.of(clause.ascii() != null ? "latin1" : "ucs2");
        }
        return clause.BYTE_SYMBOL() != null
                ? Optional.of(CharacterSets.BINARY)
                : Optional.ofNullable(clause.charsetName()).map(name -> CharacterSets.canonical(syntax.name(name)));
    }

    /** MariaDB's JSON is another name for a LONGTEXT. */
    private static boolean isJsonAsText(StatementSyntax syntax, DataTypeContext type) {
        return syntax.known().isMariaDb() && type.getText().equalsIgnoreCase("json");
    }

    static MySqlType of(StatementSyntax syntax, DataTypeContext type, String characterSet) {
        List<Long> numbers = Stream.of(
                        type.fieldLength(), type.precision(), type.floatOptions(), type.typeDatetimePrecision())
                .filter(Objects::nonNull)
                .flatMap(part ->
                        Arrays.stream(part.getText().replaceAll("[()]", "").split(",", -1)))
                .map(number -> new BigDecimal(number).longValue())
                .toList();
        long length = numbers.isEmpty() ? -1 : numbers.get(0);
        // MariaDB takes TEXT(0) for TEXT, and MySQL for the smallest that holds nothing.
        boolean sized = length >= (syntax.known().isMariaDb() ? 1 : 0);
        String arguments =
                numbers.isEmpty() ? "" : numbers.stream().map(String::valueOf).collect(joining(",", "(", ")"));
        boolean unsigned = type.fieldOptions() != null
                && !(type.fieldOptions().UNSIGNED_SYMBOL().isEmpty()
                        && type.fieldOptions().ZEROFILL_SYMBOL().isEmpty());
        String sign = unsigned ? " unsigned" : "";
        int keyword = type.nchar() != null ? MySqlParser.CHAR_SYMBOL : type.type.getType();
        String name = MySqlParser.VOCABULARY
                .getSymbolicName(keyword)
                .replace("_SYMBOL", "")
                .toLowerCase(Locale.ROOT);
        return switch (name) {
            case "bool", "boolean" -> new MySqlType.Int(1, false);
            case "serial" -> new MySqlType.Int(8, true);
            case "numeric", "fixed" -> MySqlTypes.parse("decimal" + arguments + sign);
            case "real" ->
                MySqlTypes.parse((syntax.statement().has(Mode.REAL_AS_FLOAT) ? "float" : "double") + arguments + sign);
            case "float" ->
                numbers.size() == 1
                        ? new MySqlType.Floating(length > 24, 0, 0, unsigned)
                        : MySqlTypes.parse(name + arguments + sign);
            case "char", "varchar", "national", "nvarchar", "nchar" ->
                characters(name.equals("char") && type.VARYING_SYMBOL() == null, length < 0 ? 1 : length, characterSet);
            case "varbinary" -> characters(false, length, CharacterSets.BINARY);
            case "blob" -> text(sized ? Size.holding(length) : Size.PLAIN, CharacterSets.BINARY);
            case "text" ->
                text(sized ? Size.holding(length * CharacterSets.mostBytes(characterSet)) : Size.PLAIN, characterSet);
            case "tinytext" -> text(Size.TINY, characterSet);
            case "mediumtext" -> text(Size.MEDIUM, characterSet);
            case "longtext" -> text(Size.LONG, characterSet);
            case "long" -> text(Size.MEDIUM, type.VARBINARY_SYMBOL() != null ? CharacterSets.BINARY : characterSet);
            case "enum", "set" ->
                labels(
                        name.equals("set"),
                        type.stringList().textString().stream()
                                .map(label -> label(syntax, label, characterSet))
                                .toList(),
                        characterSet);
            case "json" ->
                isJsonAsText(syntax, type) ? text(Size.LONG, characterSet) : MySqlTypes.parse(type.getText());
            default -> MySqlTypes.parse(name + arguments + sign);
        };
    }

    /** What CONVERT TO CHARACTER SET makes of a column that the statement does not name. */
    static MySqlType converted(MySqlType type, String characterSet) {
        if (type instanceof MySqlType.Chars chars) {
            MySqlType converted = characters(chars.fixed(), chars.length(), characterSet);
            if (converted instanceof MySqlType.Text) {
                throw new IllegalArgumentException(
                        "the size of the TEXT that CONVERT TO makes of a long VARCHAR cannot be told");
            }
            return converted;
        }
        if (type instanceof MySqlType.Text) {
            return textAsLongAs(type, characterSet);
        }
        if (!(type instanceof MySqlType.Labels labels)) {
            return type;
        }
        // The server takes the labels' bytes for text of the new character set. A ? may stand for any byte that the old
        // one could not show.
        String text = String.join("", labels.labels());
        if (!CharacterSets.spellAlike(labels.characterSet(), characterSet, text)
                || (text.contains("?") && !labels.characterSet().equals(characterSet))) {
            throw new IllegalArgumentException("what CONVERT TO makes of an ENUM's labels cannot be told");
        }
        return labels(labels.several(), labels.labels(), characterSet);
    }

    /**
     * In a statement that also has CONVERT TO, MySQL sizes a TEXT or a BLOB by the column that it replaces, whatever size
     * was declared.
     */
    static MySqlType redefinedUnderConvert(MySqlType old, MySqlType declared) {
        if (declared instanceof MySqlType.Blob blob && blob.size() != Size.LONG && !declared.equals(old)) {
            throw new IllegalArgumentException("beside CONVERT TO, the size of a new BLOB type cannot be told");
        }
        return declared instanceof MySqlType.Text text && text.size() != Size.LONG
                ? textAsLongAs(old, text.characterSet())
                : declared;
    }

    private static MySqlType textAsLongAs(MySqlType old, String characterSet) {
        long characters;
        if (old instanceof MySqlType.Text text) {
            characters = text.size().bytes() / CharacterSets.mostBytes(text.characterSet());
        } else if (old instanceof MySqlType.Chars chars && chars.length() > 0) {
            characters = chars.length();
        } else {
            throw new IllegalArgumentException("beside CONVERT TO, the size of a new TEXT type cannot be told");
        }
        return text(Size.holding(characters * CharacterSets.mostBytes(characterSet)), characterSet);
    }

    private static MySqlType characters(boolean fixed, long length, String characterSet) {
        long bytes = length * CharacterSets.mostBytes(characterSet);
        if (bytes > MOST_VARCHAR_BYTES) {
            return text(Size.holding(bytes), characterSet);
        }
        return characterSet.equals(CharacterSets.BINARY)
                ? new MySqlType.Binary(fixed, (int) length)
                : new MySqlType.Chars(fixed, (int) length, characterSet);
    }

    private static MySqlType text(Size size, String characterSet) {
        return characterSet.equals(CharacterSets.BINARY)
                ? new MySqlType.Blob(size)
                : new MySqlType.Text(size, characterSet);
    }

    private static MySqlType labels(boolean several, List<String> labels, String characterSet) {
        return MySqlTypes.parse(new MySqlType.Labels(several, labels, characterSet).sql());
    }

    /** A label that is given in bytes, or has a character that its set may lack, is what the server makes of it. */
    private static String label(StatementSyntax syntax, MySqlParser.TextStringContext label, String characterSet) {
        MySqlCatalog server = syntax.known().catalog();
        String text;
        if (label.textStringLiteral() != null) {
            text = syntax.text(label);
            for (String through : List.of(
                    requireNonNullElse(syntax.statement().connectionCharacterSet(), characterSet), characterSet)) {
                text = CharacterSets.holdsForCertain(through, text) ? text : server.narrowed(text, through);
            }
        } else {
            String digits = label.getText().replaceAll("^0[xb]|^[xXbB]'|'$", "");
            int bits = label.HEX_NUMBER() != null ? 4 : 1;
            String hex = new BigInteger("0" + digits, 1 << bits).toString(16);
            int width = (digits.length() * bits + 7) / 8 * 2;
            String bytes = width == 0 ? "" : "0".repeat(width - hex.length()) + hex;
            if (!server.isText(bytes, characterSet)) {
                throw new IllegalArgumentException("the bytes of a label are no text in " + characterSet);
            }
            text = server.decoded(bytes, characterSet);
        }
        return text.replaceFirst(" +$", "");
    }
}
