package dev.accrete.control.table;

import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.threads.Threads;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One table's request to capture for a mark after a read, which is answered between the table's steps. */
public final class ReadEnds {
    private @Nullable Asked asked;

    private record Asked(long read, CompletableFuture<CaptureRequests.CaughtUp> answer) {}

    /** Asks unless it has asked for this read. Empty until capture has answered. */
    public Optional<CaptureRequests.CaughtUp> poll(TableInputs inputs, long read) {
        if (asked == null || asked.read != read) {
            // The catalog is compared too, in case the table changed under the read without a word in the log.
            asked = new Asked(read, inputs.source().catchUp(List.of(inputs.name())));
        }
        CompletableFuture<CaptureRequests.CaughtUp> answer = asked.answer;
        if (!answer.isDone()) {
            return Optional.empty();
        }
        asked = null;
        return Optional.of(Threads.join(answer));
    }
}
