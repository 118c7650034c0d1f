package dev.accrete.system;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A few rounds of scripts/faults, with faults that no other test has. Each round asserts its own outcome. */
@EnabledOnOs(OS.LINUX)
class FaultsIT {
    @Test
    void roundsEndRight() {
        Faults.play(6, 9, 10);
    }
}
