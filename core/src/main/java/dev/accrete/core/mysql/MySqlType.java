package dev.accrete.core.mysql;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.text.Names;
import java.util.Arrays;
import java.util.List;

/** A MySQL column type, without what cannot change a value: display width, ZEROFILL and collation. */
public sealed interface MySqlType {
    /** The spelling in contracts, which MySQL accepts too. */
    String sql();

    default boolean isReadAsText() {
        return this instanceof Textual || this instanceof Document || this instanceof Identifier;
    }

    /** The four sizes of TEXT and BLOB. */
    enum Size {
        TINY("tiny", 255),
        PLAIN("", 65_535),
        MEDIUM("medium", 16_777_215),
        LONG("long", 4_294_967_295L);

        private final String prefix;
        private final long bytes;

        Size(String prefix, long bytes) {
            this.prefix = prefix;
            this.bytes = bytes;
        }

        public long bytes() {
            return bytes;
        }

        public static Size holding(long bytes) {
            return Arrays.stream(values())
                    .filter(size -> size.bytes >= bytes)
                    .findFirst()
                    .orElse(LONG);
        }

        static Size prefixed(String prefix) {
            return Arrays.stream(values())
                    .filter(size -> size.prefix.equals(prefix))
                    .findFirst()
                    .orElseThrow();
        }
    }

    /** A type whose values are characters. */
    sealed interface Textual extends MySqlType {
        String characterSet();
    }

    record Int(int bytes, boolean unsigned) implements MySqlType {
        @Override
        public String sql() {
            String name = switch (bytes) {
                case 1 -> "tinyint";
                case 2 -> "smallint";
                case 3 -> "mediumint";
                case 4 -> "int";
                default -> "bigint";
            };
            return name + sign(unsigned);
        }
    }

    record Decimal(int precision, int scale, boolean unsigned) implements MySqlType {
        @Override
        public String sql() {
            return "decimal(" + precision + "," + scale + ")" + sign(unsigned);
        }
    }

    /** FLOAT or DOUBLE. A precision of zero means that none was declared. */
    record Floating(boolean isDouble, int precision, int scale, boolean unsigned) implements MySqlType {
        @Override
        public String sql() {
            return (isDouble ? "double" : "float")
                    + (precision == 0 ? "" : "(" + precision + "," + scale + ")")
                    + sign(unsigned);
        }
    }

    record Bit(int bits) implements MySqlType {
        public int bytes() {
            return (bits + 7) / 8;
        }

        @Override
        public String sql() {
            return "bit(" + bits + ")";
        }
    }

    /** CHAR or VARCHAR, whose limit is in characters. */
    record Chars(boolean fixed, int length, String characterSet) implements Textual {
        @Override
        public String sql() {
            return (fixed ? "char(" : "varchar(") + length + ")" + in(characterSet);
        }
    }

    /** The TEXT types, whose limit is in bytes. */
    record Text(Size size, String characterSet) implements Textual {
        @Override
        public String sql() {
            return size.prefix + "text" + in(characterSet);
        }
    }

    /** ENUM, or SET if it takes several labels. */
    record Labels(boolean several, List<String> labels, String characterSet) implements Textual {
        @Override
        public String sql() {
            return labels.stream().map(MySqlStrings::quote).collect(joining(",", several ? "set(" : "enum(", ")"))
                    + in(characterSet);
        }
    }

    record Binary(boolean fixed, int length) implements MySqlType {
        @Override
        public String sql() {
            return (fixed ? "binary(" : "varbinary(") + length + ")";
        }
    }

    record Blob(Size size) implements MySqlType {
        @Override
        public String sql() {
            return size.prefix + "blob";
        }
    }

    enum Clock {
        DATE,
        TIME,
        DATETIME,
        TIMESTAMP
    }

    record Temporal(Clock clock, int digits) implements MySqlType {
        @Override
        public String sql() {
            return Names.label(clock) + (digits == 0 ? "" : "(" + digits + ")");
        }
    }

    record Year() implements MySqlType {
        @Override
        public String sql() {
            return "year";
        }
    }

    record Document() implements MySqlType {
        @Override
        public String sql() {
            return "json";
        }
    }

    /** MariaDB's types that are stored as a fixed number of bytes, and read as text. */
    enum Identifier implements MySqlType {
        UUID,
        INET4,
        INET6;

        public int bytes() {
            return this == INET4 ? 4 : 16;
        }

        @Override
        public String sql() {
            return Names.label(this);
        }
    }

    /** Geometry and VECTOR, which are copied as the bytes that MySQL stores. */
    record Opaque(String sql) implements MySqlType {}

    /** A type that Accrete cannot copy, such as an ENUM of bytes. */
    record Unsupported(String sql) implements MySqlType {}

    private static String sign(boolean unsigned) {
        return unsigned ? " unsigned" : "";
    }

    private static String in(String characterSet) {
        return characterSet.equals(CharacterSets.USUAL) ? "" : " character set " + characterSet;
    }
}
