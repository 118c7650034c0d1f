package dev.accrete.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OthersTablesTest {
    @TempDir
    Path folder;

    private static Supplier<String> failing(int times) {
        AtomicInteger left = new AtomicInteger(times);
        return () -> {
            if (left.getAndDecrement() > 0) {
                throw new IllegalStateException("refused, or a passing fault");
            }
            return "read";
        };
    }

    @Test
    void onlyAFailureThatComesAgainWhileTheCatalogAnswersIsARefusal() {
        Lake lake = new Lake(Lake.embedded(folder));

        assertThat(lake.unlessRefused("a table", failing(1))).contains("read");
        assertThat(lake.unlessRefused("a table", failing(2))).isEmpty();
        lake.close();
        assertThatThrownBy(() -> lake.unlessRefused("a table", failing(2))).hasMessageContaining("closed");
    }
}
