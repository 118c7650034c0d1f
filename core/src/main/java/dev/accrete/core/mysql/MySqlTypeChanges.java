package dev.accrete.core.mysql;

import dev.accrete.core.mysql.MySqlType.Binary;
import dev.accrete.core.mysql.MySqlType.Bit;
import dev.accrete.core.mysql.MySqlType.Blob;
import dev.accrete.core.mysql.MySqlType.Chars;
import dev.accrete.core.mysql.MySqlType.Decimal;
import dev.accrete.core.mysql.MySqlType.Floating;
import dev.accrete.core.mysql.MySqlType.Int;
import dev.accrete.core.mysql.MySqlType.Labels;
import dev.accrete.core.mysql.MySqlType.Opaque;
import dev.accrete.core.mysql.MySqlType.Temporal;
import dev.accrete.core.mysql.MySqlType.Text;
import dev.accrete.core.mysql.MySqlType.Textual;
import dev.accrete.core.types.TypeChange;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.text.Collator;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What MySQL does to stored values when a column's type changes. Widenings are a closed list. */
final class MySqlTypeChanges {
    private MySqlTypeChanges() {}

    /** The range of values that an integer or decimal type holds. */
    private record Range(BigDecimal least, BigDecimal most, int scale) {}

    static TypeChange between(MySqlType from, MySqlType to) {
        if (from.equals(to)) {
            return TypeChange.NONE;
        }
        Range before = range(from);
        Range after = range(to);
        if (before != null && after != null) {
            boolean holds = after.least.compareTo(before.least) <= 0
                    && after.most.compareTo(before.most) >= 0
                    && after.scale >= before.scale;
            return TypeChange.of(holds, after.scale == before.scale);
        }
        if (from instanceof Floating a && to instanceof Floating b) {
            return floating(a, b);
        }
        if (from instanceof Bit a && to instanceof Bit b) {
            return TypeChange.of(b.bits() > a.bits(), a.bytes() == b.bytes());
        }
        if (from instanceof Temporal a && to instanceof Temporal b && a.clock() == b.clock()) {
            return TypeChange.of(b.digits() > a.digits(), true);
        }
        if (from instanceof Labels a && to instanceof Labels b) {
            return a.several() == b.several() ? labels(a, b) : TypeChange.OTHER;
        }
        if (from instanceof Textual a && to instanceof Textual b && !(to instanceof Labels)) {
            // CHAR strips trailing spaces, so converting any other type to it can change values.
            boolean strips =
                    b instanceof Chars target && target.fixed() && !(a instanceof Chars source && source.fixed());
            return TypeChange.of(CharacterSets.covers(b.characterSet(), a.characterSet()) && fits(a, b), !strips);
        }
        if (bytes(from) >= 0 && bytes(to) >= 0) {
            // BINARY pads every value to its length.
            return TypeChange.of(bytes(to) >= bytes(from), !(to instanceof Binary binary && binary.fixed()));
        }
        if (from instanceof Opaque a
                && to instanceof Opaque b
                && !a.sql().startsWith("vector")
                && b.sql().equals("geometry")) {
            return TypeChange.WIDEN;
        }
        return TypeChange.OTHER;
    }

    private static @Nullable Range range(MySqlType type) {
        if (type instanceof Int whole) {
            BigDecimal count = new BigDecimal(BigInteger.TWO.pow(whole.bytes() * 8 - (whole.unsigned() ? 0 : 1)));
            return new Range(whole.unsigned() ? BigDecimal.ZERO : count.negate(), count.subtract(BigDecimal.ONE), 0);
        }
        if (type instanceof Decimal decimal) {
            BigDecimal most =
                    new BigDecimal(BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE), decimal.scale());
            return new Range(decimal.unsigned() ? BigDecimal.ZERO : most.negate(), most, decimal.scale());
        }
        return null;
    }

    /** MySQL rounds every value again to a declared precision, even if that is larger than the old one. */
    private static TypeChange floating(Floating from, Floating to) {
        boolean digits = to.precision() == 0
                || (from.precision() > 0
                        && to.scale() >= from.scale()
                        && to.precision() - to.scale() >= from.precision() - from.scale());
        return TypeChange.of(
                digits && (to.isDouble() || !from.isDouble()) && (from.unsigned() || !to.unsigned()),
                to.precision() == 0);
    }

    private static TypeChange labels(Labels from, Labels to) {
        // MySQL finds each old label among the new ones by collation, so 'a' can come back as 'A'.
        Collator loosely = Collator.getInstance(Locale.ROOT);
        loosely.setStrength(Collator.PRIMARY);
        List<String> kept = to.labels().stream().filter(from.labels()::contains).toList();
        List<String> added = to.labels().stream()
                .filter(label -> !from.labels().contains(label))
                .toList();
        boolean appended = Collections.indexOfSubList(to.labels(), from.labels()) == 0;
        if (!appended
                && added.stream()
                        .anyMatch(label -> from.labels().stream().anyMatch(old -> loosely.equals(old, label)))) {
            return TypeChange.OTHER;
        }
        // A SET prints its labels in the order of its type.
        return TypeChange.of(
                kept.containsAll(from.labels()) && CharacterSets.covers(to.characterSet(), from.characterSet()),
                !from.several() || kept.equals(from.labels()));
    }

    private static boolean fits(Textual from, Textual to) {
        if (to instanceof Chars chars) {
            return chars.length() >= mostCharacters(from);
        }
        long room = ((Text) to).size().bytes();
        if (from instanceof Text text && CharacterSets.keepsBytes(from.characterSet(), to.characterSet())) {
            return room >= text.size().bytes();
        }
        // No value can be longer than a LONGTEXT: the server's packets end at 1 GiB.
        return room == MySqlType.Size.LONG.bytes()
                || room >= mostCharacters(from) * CharacterSets.mostBytesAfter(from.characterSet(), to.characterSet());
    }

    private static long mostCharacters(Textual type) {
        if (type instanceof Chars chars) {
            return chars.length();
        }
        if (type instanceof Text text) {
            return text.size().bytes() / CharacterSets.leastBytes(text.characterSet());
        }
        Labels labels = (Labels) type;
        Stream<String> longest =
                labels.several() ? Stream.of(String.join(",", labels.labels())) : labels.labels().stream();
        return longest.mapToLong(text -> text.codePoints().count()).max().orElse(0);
    }

    /** The most bytes that a value of the type has. Negative if the type is not a string of bytes. */
    private static long bytes(MySqlType type) {
        if (type instanceof Binary binary) {
            return binary.length();
        }
        return type instanceof Blob blob ? blob.size().bytes() : -1;
    }
}
