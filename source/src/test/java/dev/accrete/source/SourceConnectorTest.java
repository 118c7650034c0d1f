package dev.accrete.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.source.Trait;
import org.junit.jupiter.api.Test;

class SourceConnectorTest {
    @Test
    void everyKindHasItsPartAndASetupScriptForAnySlot() {
        assertThat(Dialect.values()).allSatisfy(kind -> {
            Endpoint endpoint = new Endpoint(kind, Loopback.HOST, 1, "reader", "").withSlot("accrete_main");
            assertThat(SourceConnector.of(kind).setupScript(endpoint).isPresent())
                    .isEqualTo(kind.has(Trait.HAS_SLOT));
        });
    }
}
