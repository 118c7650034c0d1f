package dev.accrete.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QueriesTest {
    @Test
    void valuesThatJsonWouldChangeBecomeText() {
        assertThat(Queries.plain(new BigDecimal("1E-10"))).isEqualTo("0.0000000001");
        assertThat(Queries.plain(Double.NaN)).isEqualTo("NaN");
        assertThat(Queries.plain(new byte[] {0, -1})).isEqualTo("0x00ff");
        assertThat(Queries.plain(LocalDateTime.of(2024, 2, 29, 12, 0))).isEqualTo("2024-02-29T12:00:00");
    }

    @Test
    void aFloatKeepsItsShortestDigits() {
        assertThat(Queries.plain(0.1f)).isEqualTo(0.1);
    }

    @Test
    void collectionsAreConvertedThroughout() {
        assertThat(Queries.plain(asScala(Map.of(1, asScala(List.of(BigDecimal.TEN))))))
                .isEqualTo(Map.of("1", List.of("10")));
    }
}
