package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A few rounds of scripts/faults, with faults that no other test has. Each round asserts its own outcome. */
@EnabledOnOs(OS.LINUX)
class FaultsIT {
    @Test
    void roundsEndRight() {
        long[] seeds = {6, 24, 12};
        assertThat(LongStream.of(seeds).mapToObj(Round::faultOf))
                .containsExactly(Fault.CUT_CONNECTION, Fault.UNKNOWN_OUTCOME, Fault.LOST_LOG);
        Faults.play(seeds);
    }
}
