package dev.accrete.core.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import org.junit.jupiter.api.Test;

class DialectTest {
    @Test
    void aKindIsFoundByItsLabelOrAnAlias() {
        assertThat(Dialect.values())
                .allSatisfy(kind -> assertThat(Dialect.parse(kind.toString())).isEqualTo(kind));
        assertThat(Dialect.parse("PostgreSQL")).isEqualTo(Dialect.POSTGRES);
    }

    @Test
    void aMissingPartIsNamed() {
        assertThatThrownBy(() -> Dialect.TIDB.part(Runnable.class))
                .hasMessage("the tidb connector needs a public class java.lang.connectors.TiDbRunnable");
    }

    @Test
    void theHelpForABadUrlIsMadeFromTheList() {
        assertThatThrownBy(() -> Endpoint.parse("nonsense"))
                .isInstanceOfSatisfying(
                        AccreteException.class,
                        refusal -> assertThat(refusal.help())
                                .startsWith(
                                        "write it as mysql://user[:password]@host:port, the same with tidb:// or mariadb://, or postgres://user[:password]@host:port/database"));
    }
}
