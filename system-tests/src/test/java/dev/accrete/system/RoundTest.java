package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** How seeds are shared out among faults, phases and databases. */
class RoundTest {
    @Test
    void theFirstThirtySeedsHaveEveryFaultAndEveryPhase() {
        List<Long> seeds = LongStream.rangeClosed(1, 30).boxed().toList();
        assertThat(seeds).map(Round::faultOf).contains(Fault.values());
        assertThat(seeds).map(Round::phaseOf).contains(Phase.values());
        assertThat(seeds)
                .map(seed -> List.of(Round.faultOf(seed), Round.databaseOf(seed)))
                .doesNotHaveDuplicates();
    }

    @Test
    void noPairOfFaultAndPhaseComesAgainBeforeAllHaveCome() {
        assertThat(LongStream.range(0, (long) Fault.values().length * Phase.values().length)
                        .mapToObj(seed -> List.of(Round.faultOf(seed), Round.phaseOf(seed))))
                .doesNotHaveDuplicates();
    }
}
