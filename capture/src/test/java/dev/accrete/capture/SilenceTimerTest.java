package dev.accrete.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SilenceTimerTest {
    private final SilenceTimer timer = new SilenceTimer(Duration.ofSeconds(60));

    private boolean expiresWithin(int seconds) {
        for (int i = 0; i < seconds; i++) {
            if (timer.tick()) {
                return true;
            }
        }
        return false;
    }

    @Test
    void onlyUnbrokenSilenceExpires() {
        timer.restart();
        assertThat(expiresWithin(59)).isFalse();
        timer.restart();
        assertThat(expiresWithin(59)).isFalse();
        assertThat(expiresWithin(1)).isTrue();
    }

    @Test
    void timeSpentOnOtherWorkNeitherCountsNorClearsTheSilence() {
        timer.restart();
        assertThat(expiresWithin(30)).isFalse();
        timer.stop();
        assertThat(expiresWithin(1000)).isFalse();
        timer.resume();
        assertThat(expiresWithin(29)).isFalse();
        assertThat(expiresWithin(1)).isTrue();
    }

    @Test
    void aPeerThatIsSeenBusyGetsAnHour() {
        timer.restart();
        for (int seconds = 30; seconds < 3600; seconds += 30) {
            assertThat(expiresWithin(30)).isFalse();
            timer.seenBusy();
        }
        assertThat(expiresWithin(30)).isTrue();
    }
}
