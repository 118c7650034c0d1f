package dev.accrete.source.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextDecodersTest {
    private final List<String> asked = new ArrayList<>();

    /** Its server answers with the character's bytes in brackets, which shows where the text was split. */
    private final TextDecoders decoders = new TextDecoders(List.of(Map.entry(8, "latin1")), (characterSet, bytes) -> {
        asked.add(characterSet + " " + HexFormat.of().formatHex(bytes));
        return "[" + HexFormat.of().formatHex(bytes) + "]";
    });

    private String decode(String characterSet, String hex) {
        return decoders.of(characterSet).apply(HexFormat.of().parseHex(hex));
    }

    @ParameterizedTest
    @CsvSource({"utf8mb4, efbbbff09f9880", "utf16, feffd83dde00", "utf16le, fffe3dd800de", "utf32, 0000feff0001f600"})
    void unicodeKeepsALeadingByteOrderMarkAndNeedsNoServer(String characterSet, String hex) {
        assertThat(decode(characterSet, hex).codePoints()).containsExactly(0xFEFF, 0x1F600);
        assertThat(asked).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "latin1, 4180e9, [41][80][e9]",
        "sjis, b1955c41, [b1][955c][41]",
        "ujis, 8fb0a1a4a2, [8fb0a1][a4a2]",
        "gb18030, 81308130b0a1, [81308130][b0a1]",
        "gbk, 41b0, [41][b0]"
    })
    void otherTextIsSplitIntoItsCharacters(String characterSet, String hex, String expected) {
        assertThat(decode(characterSet, hex)).isEqualTo(expected);
    }

    @Test
    void theServerIsAskedOnceForEachCharacterOfEachSet() {
        decode("latin1", "e9e9");
        assertThat(decoders.ofCollation(8).apply(new byte[] {(byte) 0xE9})).isEqualTo(decode("latin1", "e9"));
        decode("latin2", "e9");
        assertThat(asked).containsExactly("latin1 e9", "latin2 e9");
    }
}
