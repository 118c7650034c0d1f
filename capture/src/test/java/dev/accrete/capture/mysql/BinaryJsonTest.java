package dev.accrete.capture.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinaryJsonTest {
    private static String text(String hex) {
        return BinaryJson.text(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                   | null
            04 02                                                | false
            05 ffff                                              | -1
            06 ffff                                              | 65535
            08 ffffffff                                          | 4294967295
            09 0000000000000080                                  | -9223372036854775808
            0a ffffffffffffffff                                  | 18446744073709551615
            0c 06 22 5c 0a 01 c3a9                               | "\\"\\\\\\n\\u0001é"
            00 0000 0400                                         | {}
            00 0100 1300 0b00 0100 020c00 61 0100 0700 040100    | {"a": [true]}
            02 0200 0e00 050100 070a00 00000100                  | [1, 65536]
            03 02000000 12000000 0700000100 08ffffffff           | [65536, 4294967295]
            0f f6 04 0402 8c32                                   | 12.50
            0f 0b 08 000000fcefffffff                            | "-01:00:04.000000"
            0f fc 02 cafe                                        | "base64:type252:yv4="
            """)
    void aDocumentIsPrintedAsTheServerPrintsIt(String hex, String expected) {
        assertThat(text(hex)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1.0",
        "-0.0, -0.0",
        "0.1, 0.1",
        "1e14, 100000000000000.0",
        "1e15, 1e15",
        "1.5e-20, 1.5e-20",
        "4.9e-324, 5e-324"
    })
    void aDoubleHasItsShortestDigits(double value, String expected) {
        ByteBuffer document = ByteBuffer.allocate(9)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 11)
                .putDouble(value);
        assertThat(BinaryJson.text(document.array())).isEqualTo(expected);
    }

    @Test
    void aLongStringHasALengthOfSeveralBytes() {
        assertThat(text("0c c801" + "78".repeat(200))).isEqualTo('"' + "x".repeat(200) + '"');
    }

    @Test
    void anUnknownTypeIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> text("0d00"));
    }
}
