package dev.accrete.control.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OffersTest {
    private static final TableId STAYS = new TableId("main", new TableName("shop", "orders"));
    private static final TableId GOES = new TableId("main", new TableName("shop", "carts"));

    @Test
    void aLateStepDoesNotBringBackATableThatWasRemoved() {
        Offers<String> offers = new Offers<>();
        offers.keepOnly(Set.of(STAYS, GOES));
        offers.change(STAYS, old -> "first");
        offers.change(GOES, old -> "first");

        offers.keepOnly(Set.of(STAYS));
        offers.change(GOES, old -> "late");
        assertThat(offers.ifChanged()).contains(Map.of(STAYS, "first"));
        assertThat(offers.ifChanged()).isEmpty();

        offers.keepOnly(Set.of(STAYS, GOES));
        offers.change(GOES, old -> "onboarded again after " + old);
        assertThat(offers.ifChanged()).contains(Map.of(STAYS, "first", GOES, "onboarded again after null"));
    }
}
