package dev.accrete.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class StagedRowsTest {
    private static final List<List<String>> LISTS = List.of(List.of("id"), List.of("note", "id", "amount"));

    @Property(seed = "1")
    void rowsComeBackAsTheyWent(@ForAll("rows") List<Map<String, Object>> rows) {
        StagedRows.Encoder encoder = new StagedRows.Encoder(LISTS, 1);
        List<byte[]> encoded = rows.stream().map(encoder::encode).toList();
        List<Map<String, Object>> decoded = encoded.stream()
                .<Map<String, Object>>map(row -> new HashMap<>(StagedRows.decode(LISTS, row)))
                .toList();
        decoded.forEach(row -> row.values().removeIf(Objects::isNull));
        assertThat(decoded).isEqualTo(rows);
    }

    @Provide
    Arbitrary<List<Map<String, Object>>> rows() {
        Arbitrary<Object> values = Arbitraries.oneOf(
                Arbitraries.longs(),
                Arbitraries.doubles(),
                Arbitraries.of(Double.NaN, -0.0, "\uD83D\uDE00".repeat(2_000)),
                Arbitraries.strings().withCharRange('\0', '\uD7FF'));
        return Arbitraries.maps(Arbitraries.of(LISTS.get(1)), values)
                .ofMaxSize(3)
                .list()
                .ofMaxSize(5);
    }
}
