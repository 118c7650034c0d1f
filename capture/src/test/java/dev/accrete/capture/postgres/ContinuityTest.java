package dev.accrete.capture.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Witness;
import dev.accrete.source.postgres.Replication;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ContinuityTest {
    private static final String LOG = "7001/00000001/16400";
    private static final String PROMOTED = "7001/00000002/16400";
    private static final Witness LAST = commit(80, 5);
    private static final Optional<Replication.Slot> SLOT = Optional.of(new Replication.Slot(false, false, 50, 0));

    private static Witness commit(long address, long time) {
        return new Witness(Position.of(1, address), time);
    }

    private static Mark mark(Witness witness) {
        return new Mark(1, Position.of(1, 100), Position.of(1, 100), LOG, 0, "", witness);
    }

    @Test
    void aLogThatEndsBeforeTheMarkIsAnother() {
        assertThat(Continuity.gap(mark(LAST), LOG, SLOT, 100)).isEmpty();
        assertThat(Continuity.gap(mark(null), LOG, SLOT, 99)).contains(Continuity.RESTORED);
    }

    @Test
    void aNewTimelineNeedsTheSlotAndAWitness() {
        assertThat(Continuity.gap(mark(LAST), PROMOTED, SLOT, 200)).isEmpty();
        assertThat(Continuity.gap(mark(null), PROMOTED, SLOT, 200)).isPresent();
        assertThat(Continuity.gap(mark(LAST), PROMOTED, Optional.empty(), 200))
                .get()
                .asString()
                .contains("failed over");
        assertThat(Continuity.gap(mark(LAST), "7002/00000001/16400", SLOT, 200)).isPresent();
        assertThat(Continuity.gap(mark(LAST), "7001/00000001/16401", SLOT, 200)).isPresent();
    }

    @Test
    void theLastTransactionBeforeTheMarkMustBeTheOneThatWasRead() {
        assertThat(Continuity.agrees(LAST, 50, Optional.of(LAST))).isTrue();
        assertThat(Continuity.agrees(LAST, 50, Optional.of(commit(80, 6)))).isFalse();
        assertThat(Continuity.agrees(LAST, 50, Optional.empty())).isFalse();
    }

    @Test
    void whereTheLogWasQuietItMustStillBe() {
        assertThat(Continuity.agrees(LAST, 90, Optional.empty())).isTrue();
        assertThat(Continuity.agrees(LAST, 90, Optional.of(commit(95, 9)))).isFalse();
    }
}
