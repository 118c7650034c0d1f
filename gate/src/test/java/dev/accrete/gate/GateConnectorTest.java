package dev.accrete.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import org.junit.jupiter.api.Test;

class GateConnectorTest {
    @Test
    void everyKindHasItsPart() {
        assertThat(Dialect.values())
                .allSatisfy(kind -> assertThat(GateConnector.of(kind)).isNotNull());
    }
}
