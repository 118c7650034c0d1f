package dev.accrete.capture.mysql;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.mysql.MySqlType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** Prints MariaDB's UUID, INET4 and INET6 as the server does. */
final class Identifiers {
    private Identifiers() {}

    /** The log leaves out the zero bytes at a value's end. */
    static String text(MySqlType.Identifier type, byte[] logged) {
        ByteBuffer bytes = ByteBuffer.wrap(Arrays.copyOf(logged, type.bytes()));
        return switch (type) {
            case UUID -> new UUID(bytes.getLong(0), bytes.getLong(8)).toString();
            case INET4 -> dotted(bytes, 0);
            case INET6 -> inet6(bytes);
        };
    }

    private static String dotted(ByteBuffer bytes, int from) {
        return IntStream.range(from, from + 4)
                .mapToObj(i -> Integer.toString(Byte.toUnsignedInt(bytes.get(i))))
                .collect(joining("."));
    }

    /** The first of the longest runs of zeros is left out, even if it is a single one. */
    private static String inet6(ByteBuffer bytes) {
        List<String> groups = IntStream.range(0, 8)
                .mapToObj(i -> Integer.toHexString(Short.toUnsignedInt(bytes.getShort(2 * i))))
                .toList();
        for (int zeros = groups.size(); zeros > 0; zeros--) {
            int start = Collections.indexOfSubList(groups, Collections.nCopies(zeros, "0"));
            if (start == 0 && (zeros == 6 || (zeros == 5 && groups.get(5).equals("ffff")))) {
                return (zeros == 6 ? "::" : "::ffff:") + dotted(bytes, 12);
            }
            if (start >= 0) {
                return String.join(":", groups.subList(0, start)) + "::"
                        + String.join(":", groups.subList(start + zeros, groups.size()));
            }
        }
        return String.join(":", groups);
    }
}
