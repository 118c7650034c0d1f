package dev.accrete.capture.debezium;

import static dev.accrete.capture.InMemoryCapture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.InMemoryCapture;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class LooksTest {
    @Test
    void theStreamRunsOnWhileANewTablesWritersAreAwaited() {
        ChangeStream stream = new InMemoryCapture(Map.of()).stream();
        CompletableFuture<Void> waiting = new CompletableFuture<>();
        AtomicBoolean ended = new AtomicBoolean();
        Looks looks = new Looks(stream, new Catalog() {
            @Override
            public long now() {
                return 0;
            }

            @Override
            public Optional<Shape> describe(TableName table) {
                return Optional.empty();
            }

            @Override
            public BooleanSupplier earlierWriters(TableName table) {
                return () -> !waiting.complete(null) && ended.get();
            }
        });

        CompletableFuture<?> begun = CompletableFuture.runAsync(() -> looks.begin(TABLE));
        waiting.join();
        stream.exclusively(() -> {
            assertThat(looks.tables()).isEmpty();
            ended.set(true);
        });

        assertThat(begun).succeedsWithin(Duration.ofMinutes(1));
        assertThat(looks.tables()).containsExactly(TABLE);
    }
}
