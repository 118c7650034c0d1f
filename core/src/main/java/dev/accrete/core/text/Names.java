package dev.accrete.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** Quotes and escapes names from a database, so that none is ever taken for SQL, code, a path or a command. */
public final class Names {
    private static final Pattern PORTABLE = Pattern.compile("(?!.*--)\\w[\\w-]{0,63}");
    private static final Pattern SHELL_WORD = Pattern.compile("\\w[\\w.:/-]*");

    private Names() {}

    /** A name for a folder or a topic: the name itself if that is safe, else a safe spelling of it with a hash. */
    public static String portable(String name) {
        if (PORTABLE.matcher(name).matches()) {
            return name;
        }
        String likeness = name.replaceAll("\\W", "_");
        return likeness.substring(0, Math.min(48, likeness.length())) + "--" + digest(name, 8);
    }

    /** Quotes an identifier for MySQL or Spark SQL. */
    public static String backticks(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** Quotes an identifier for PostgreSQL. */
    public static String doubleQuotes(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Quotes one word of a command that a person will paste into a shell. */
    public static String shell(String word) {
        return SHELL_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Replaces control characters, which a terminal would obey. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\n\t]]", "?");
    }

    public static String digest(String text, int length) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
            return HexFormat.of().formatHex(hash).substring(0, length);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A pattern in which * stands for any text and all else for itself. */
    public static Pattern glob(String pattern, int flags) {
        return Pattern.compile(
                Arrays.stream(pattern.split("\\*+", -1)).map(Pattern::quote).collect(joining(".*")),
                flags | Pattern.DOTALL);
    }

    /** A pattern that finds this name as a whole word, in any letter case. */
    public static Pattern word(String name) {
        return Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])", Pattern.CASE_INSENSITIVE);
    }

    /** The spelling of a constant in files and output: NARROW_TYPE is narrow-type. */
    public static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static <E extends Enum<E>> E constant(Class<E> type, String label) {
        return Arrays.stream(type.getEnumConstants())
                .filter(constant -> label(constant).equalsIgnoreCase(label))
                .findFirst()
                .orElseThrow(() -> AccreteException.usage(
                        "'" + label + "' is not valid here",
                        "use one of: "
                                + Arrays.stream(type.getEnumConstants())
                                        .map(Names::label)
                                        .collect(joining(", "))));
    }
}
