package dev.accrete.capture.mysql;

import static dev.accrete.capture.mysql.BinlogEvents.shape;
import static dev.accrete.capture.mysql.BinlogEvents.tableMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventMetadata;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.io.IOException;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Row images, and the check of their table map that comes first. */
class RowImagesTest {
    private static boolean describes(TableMapEventData map, String type) {
        return TableMaps.describes(map, shape(type), List.of(MySqlTypes.parse(type)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            tinyint            | TINY       | 0      | 00 ff               | -1
            tinyint unsigned   | TINY       | 0      | 00 ff               | 255
            mediumint          | INT24      | 0      | 00 000080           | -8388608
            mediumint unsigned | INT24      | 0      | 00 ffffff           | 16777215
            int unsigned       | LONG       | 0      | 00 ffffffff         | 4294967295
            bigint unsigned    | LONGLONG   | 0      | 00 ffffffffffffffff | 18446744073709551615
            int                | LONG       | 0      | 01                  | null
            decimal(4,2)       | NEWDECIMAL | 0x0204 | 00 73cd             | -12.50
            float              | FLOAT      | 4      | 00 cdcccc3d         | 0.10000000149011612
            year               | YEAR       | 0      | 00 00               | 0
            year               | YEAR       | 0      | 00 ff               | 2155
            bit(1)             | BIT        | 0x0001 | 00 01               | 1
            bit(9)             | BIT        | 0x0101 | 00 0102             | AQI=
            enum('a','b')      | STRING     | 0xF701 | 00 02               | b
            set('a','b','c')   | STRING     | 0xF801 | 00 05               | a,c
            binary(3)          | STRING     | 0xFE03 | 00 01 61            | YQAA
            char(100)          | STRING     | 0xEE90 | 00 0200 c3a9        | é
            varchar(63)        | VARCHAR    | 252    | 00 02 c3a9          | é
            varchar(64)        | VARCHAR    | 256    | 00 0200 c3a9        | é
            text               | BLOB       | 2      | 00 0200 c3a9        | é
            date               | DATE       | 0      | 00 000000           | 0000-00-00
            time(1)            | TIME_V2    | 1      | 00 7ffffef6         | -00:00:01.1
            json               | JSON       | 4      | 00 02000000 0401    | true
            """)
    void aCellIsReadToItsEndAsTheValueThatASelectGives(
            String type, ColumnType logged, int metadata, String hex, String expected) throws IOException {
        TableMapEventData map = tableMap(logged, metadata);
        ByteArrayInputStream image = new ByteArrayInputStream(HexFormat.of().parseHex(hex.replace(" ", "")));

        assertThat(describes(map, type)).isTrue();
        Object[] values = new RowImages(shape(type), BinlogEvents.UNICODE_ONLY).read(map, image);
        assertThat(String.valueOf(values[0])).isEqualTo(expected);
        assertThat(image.available()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int          | LONGLONG     | 0
            decimal(4,2) | NEWDECIMAL   | 0x0104
            varchar(63)  | VARCHAR      | 63
            char(100)    | STRING       | 0xFE90
            enum('a')    | STRING       | 0xF801
            text         | BLOB         | 3
            datetime     | TIMESTAMP_V2 | 0
            datetime(3)  | DATETIME_V2  | 6
            """)
    void aMapOfAnotherTypeIsNoticed(String type, ColumnType logged, int metadata) {
        assertThat(describes(tableMap(logged, metadata), type)).isFalse();
    }

    @Test
    void aMapWithAnotherSignNameOrNullabilityIsNoticed() {
        TableMapEventData map = tableMap(ColumnType.LONG, 0);
        TableMapEventMetadata metadata = new TableMapEventMetadata();
        map.setEventMetadata(metadata);
        metadata.setSignedness(new BitSet());
        assertThat(describes(map, "int")).isTrue();
        assertThat(describes(map, "int unsigned")).isFalse();

        metadata.setColumnNames(List.of("other"));
        assertThat(describes(map, "int")).isFalse();

        metadata.setColumnNames(List.of("id"));
        map.getColumnNullability().set(0);
        assertThat(describes(map, "int")).isFalse();
    }

    @Test
    void textInAnotherCharacterSetThanTheShapesDoesNotFit() {
        TextDecoders texts =
                new TextDecoders(List.of(Map.entry(8, "latin1"), Map.entry(255, "utf8mb4")), (set, bytes) -> "?");
        TableMapEventData map = BinlogEvents.tableMap(ColumnType.BLOB, 2);
        map.setEventMetadata(new TableMapEventMetadata());
        map.getEventMetadata().setColumnCharsets(List.of(8));
        assertThat(new RowImages(BinlogEvents.shape("text"), texts).fit(map, texts))
                .isFalse();
        assertThat(new RowImages(BinlogEvents.shape("text character set latin1"), texts).fit(map, texts))
                .isTrue();
    }
}
