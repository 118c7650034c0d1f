package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventMetadata;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import dev.accrete.core.mysql.CharacterSets;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.schema.Shape;
import dev.accrete.source.mysql.binlog.MariaDbTableMap;
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a followed shape against the log's own description of the table. */
final class TableMaps {
    private TableMaps() {}

    static boolean describes(TableMapEventData map, Shape shape, List<MySqlType> types) {
        if (map.getColumnTypes().length
                != types.size() + hidden(map, types.size()).size()) {
            return false;
        }
        TableMapEventMetadata extra = map.getEventMetadata();
        if (extra != null
                && extra.getColumnNames() != null
                && !extra.getColumnNames().subList(0, types.size()).equals(shape.names())) {
            return false;
        }
        for (int i = 0; i < types.size(); i++) {
            MySqlType type = types.get(i);
            boolean wrongSign = type instanceof MySqlType.Int whole
                    && extra != null
                    && extra.getSignedness() != null
                    && extra.getSignedness().get(i) != whole.unsigned();
            if (wrongSign
                    || map.getColumnNullability().get(i)
                            != shape.columns().get(i).nullable()
                    || !isLoggedAs(type, ColumnType.byCode(map.getColumnTypes()[i] & 0xFF), metadata(map, i))) {
                return false;
            }
        }
        return true;
    }

    private static int metadata(TableMapEventData map, int column) {
        return map instanceof MariaDbTableMap its ? its.metadataAsPlain(column) : map.getColumnMetadata()[column];
    }

    /** The names of the columns at a logged row's end that the catalog does not show. */
    static List<String> hidden(TableMapEventData map, int shown) {
        return map instanceof MariaDbTableMap its ? its.hiddenAfter(shown) : List.of();
    }

    static boolean isCompressed(TableMapEventData map, int column) {
        return map instanceof MariaDbTableMap its && its.isCompressed(column);
    }

    /** Whether each text is in the character set that it will be decoded by. The log numbers the columns that are strings. */
    static boolean hasCharacterSets(TableMapEventData map, List<MySqlType> types, TextDecoders texts) {
        TableMapEventMetadata extra = map.getEventMetadata();
        int strings = 0;
        for (MySqlType type : types) {
            // Servers differ in whether they count a geometry or a vector as a string.
            if (extra == null || type instanceof MySqlType.Opaque || type instanceof MySqlType.Unsupported) {
                return true;
            }
            if (type instanceof MySqlType.Binary
                    || type instanceof MySqlType.Blob
                    || type instanceof MySqlType.Identifier) {
                strings++;
            } else if (type instanceof MySqlType.Textual text && !(type instanceof MySqlType.Labels)) {
                String logged = texts.characterSetOf(collation(extra, strings++));
                if (logged != null && !logged.equals(text.characterSet())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The log lists every column's collation, or the commonest one and the exceptions. Zero if it has neither. */
    private static int collation(TableMapEventMetadata extra, int string) {
        TableMapEventMetadata.DefaultCharset usual = extra.getDefaultCharset();
        if (usual != null) {
            return usual.getCharsetCollations() == null
                    ? usual.getDefaultCharsetCollation()
                    : usual.getCharsetCollations().getOrDefault(string, usual.getDefaultCharsetCollation());
        }
        List<Integer> each = extra.getColumnCharsets();
        return each == null || string >= each.size() ? 0 : each.get(string);
    }

    private static boolean isLoggedAs(MySqlType type, @Nullable ColumnType logged, int meta) {
        if (type instanceof MySqlType.Int whole) {
            return logged
                    == switch (whole.bytes()) {
                        case 1 -> ColumnType.TINY;
                        case 2 -> ColumnType.SHORT;
                        case 3 -> ColumnType.INT24;
                        case 4 -> ColumnType.LONG;
                        default -> ColumnType.LONGLONG;
                    };
        }
        if (type instanceof MySqlType.Decimal decimal) {
            return logged == ColumnType.NEWDECIMAL && meta == ((decimal.scale() << 8) | decimal.precision());
        }
        if (type instanceof MySqlType.Floating floating) {
            return logged == (floating.isDouble() ? ColumnType.DOUBLE : ColumnType.FLOAT);
        }
        if (type instanceof MySqlType.Bit bit) {
            return logged == ColumnType.BIT && (meta >> 8) * 8 + (meta & 0xFF) == bit.bits();
        }
        if (type instanceof MySqlType.Chars chars) {
            return isString(
                    chars.fixed(), chars.length() * CharacterSets.mostBytes(chars.characterSet()), logged, meta);
        }
        if (type instanceof MySqlType.Binary binary) {
            return isString(binary.fixed(), binary.length(), logged, meta);
        }
        if (type instanceof MySqlType.Identifier identifier) {
            return isString(true, identifier.bytes(), logged, meta);
        }
        if (type instanceof MySqlType.Labels labels) {
            return logged == ColumnType.STRING
                    && meta >> 8 == (labels.several() ? ColumnType.SET : ColumnType.ENUM).getCode();
        }
        if (type instanceof MySqlType.Text text) {
            return isBlob(text.size(), logged, meta);
        }
        if (type instanceof MySqlType.Blob blob) {
            return isBlob(blob.size(), logged, meta);
        }
        if (type instanceof MySqlType.Temporal temporal) {
            return meta == temporal.digits()
                    && logged
                            == switch (temporal.clock()) {
                                case DATE -> ColumnType.DATE;
                                case TIME -> ColumnType.TIME_V2;
                                case DATETIME -> ColumnType.DATETIME_V2;
                                case TIMESTAMP -> ColumnType.TIMESTAMP_V2;
                            };
        }
        if (type instanceof MySqlType.Year) {
            return logged == ColumnType.YEAR;
        }
        if (type instanceof MySqlType.Document) {
            return logged == ColumnType.JSON;
        }
        if (type instanceof MySqlType.Unsupported) {
            // The log does not give the length of a time in MariaDB's old format, so the columns after one cannot be
            // found.
            return logged != ColumnType.TIME && logged != ColumnType.DATETIME && logged != ColumnType.TIMESTAMP;
        }
        // MariaDB logs a VECTOR as a VARBINARY.
        return logged == ColumnType.GEOMETRY
                || logged == ColumnType.VECTOR
                || (logged == ColumnType.VARCHAR && type.sql().startsWith("vector"));
    }

    /** A fixed length above 255 borrows two bits, inverted, from the byte of the type. */
    private static boolean isString(boolean fixed, int bytes, @Nullable ColumnType logged, int meta) {
        return fixed
                ? logged == ColumnType.STRING
                        && meta == (((ColumnType.STRING.getCode() ^ ((bytes & 0x300) >> 4)) << 8) | (bytes & 0xFF))
                : logged == ColumnType.VARCHAR && meta == bytes;
    }

    private static boolean isBlob(MySqlType.Size size, @Nullable ColumnType logged, int lengthBytes) {
        return logged == ColumnType.BLOB && size.bytes() == (1L << (8 * lengthBytes)) - 1;
    }
}
