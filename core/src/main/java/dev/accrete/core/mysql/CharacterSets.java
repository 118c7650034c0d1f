package dev.accrete.core.mysql;

import java.util.Locale;
import java.util.Set;

/** Which characters MySQL's character sets hold, and in how many bytes. */
public final class CharacterSets {
    public static final String USUAL = "utf8mb4";
    public static final String BINARY = "binary";

    private static final Set<String> ALL_OF_UNICODE = Set.of("utf8mb4", "utf16", "utf16le", "utf32");
    private static final Set<String> BASIC_PLANE = Set.of("utf8mb3", "ucs2");

    /** Characters that every set has, and that those with one byte for them have in the same place. */
    private static final String PLAIN_TEXT = "[\\w !#%&'()*+,./:;<=>?-]*";

    private CharacterSets() {}

    public static String canonical(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return lower.equals("utf8") ? "utf8mb3" : lower;
    }

    /** False for a collation that fits several character sets and names none, as MariaDB's uca1400_ai_ci does. */
    public static boolean isTiedToOne(String collation) {
        return !collation.matches("(?i)uca\\d+_.*|default");
    }

    public static String ofCollation(String collation) {
        return canonical(collation.replaceFirst("_.*", ""));
    }

    public static int mostBytes(String name) {
        return switch (name) {
            case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
            case "utf8mb3", "ujis", "eucjpms" -> 3;
            case "ucs2", "big5", "sjis", "cp932", "euckr", "gb2312", "gbk" -> 2;
            default -> 1;
        };
    }

    static int leastBytes(String name) {
        return switch (name) {
            case "utf32" -> 4;
            case "utf16", "utf16le", "ucs2" -> 2;
            default -> 1;
        };
    }

    public static boolean reachesPastBasicPlane(String name) {
        return mostBytes(name) == 4;
    }

    /** Whether every character of {@code narrow} is one of {@code wide}. */
    static boolean covers(String wide, String narrow) {
        return wide.equals(narrow)
                || ALL_OF_UNICODE.contains(wide)
                || (BASIC_PLANE.contains(wide) && !reachesPastBasicPlane(narrow))
                || (narrow.equals("ascii") && wide.equals("latin1"));
    }

    /** The most bytes that one character of the set {@code from} takes once it is converted to the set {@code to}. */
    static int mostBytesAfter(String from, String to) {
        if (from.equals("ascii")) {
            return leastBytes(to);
        }
        if (reachesPastBasicPlane(from)) {
            return mostBytes(to);
        }
        return switch (to) {
            case "utf8mb4" -> 3;
            case "utf16", "utf16le" -> 2;
            default -> mostBytes(to);
        };
    }

    /** Whether the same text is the same bytes in both. */
    static boolean keepsBytes(String from, String to) {
        return from.equals(to) || (from.equals("utf8mb3") && to.equals("utf8mb4"));
    }

    /** Whether the set has every character of the text. False where only the server can tell. */
    public static boolean holdsForCertain(String name, String text) {
        return ALL_OF_UNICODE.contains(name) || text.matches(PLAIN_TEXT);
    }

    /** Whether the text is certain to be the same bytes in both sets. */
    public static boolean spellAlike(String from, String to, String text) {
        return keepsBytes(from, to) || (leastBytes(from) == 1 && leastBytes(to) == 1 && text.matches(PLAIN_TEXT));
    }
}
