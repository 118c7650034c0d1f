package dev.accrete.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import org.junit.jupiter.api.Test;

class CaptureConnectorTest {
    @Test
    void everyKindHasItsPart() {
        assertThat(Dialect.values())
                .allSatisfy(kind -> assertThat(CaptureConnector.of(kind)).isNotNull());
    }
}
