package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** Stops one commit in the catalog, before it is made or before it is answered, for as long as a fault needs. */
final class Trap implements AutoCloseable {
    private final Predicate<RestCatalog.Commit> wanted;
    private final boolean madeFirst;
    private final CompletableFuture<Void> sprung = new CompletableFuture<>();
    private final CompletableFuture<Boolean> answer = new CompletableFuture<>();
    private final CompletableFuture<Void> leftInDoubt = new CompletableFuture<>();

    Trap(Predicate<RestCatalog.Commit> wanted, boolean madeFirst) {
        this.wanted = wanted;
        this.madeFirst = madeFirst;
    }

    void pass(RestCatalog.Commit commit, Runnable make) {
        if (sprung.isDone() || !wanted.test(commit)) {
            make.run();
            return;
        }
        if (madeFirst) {
            make.run();
        }
        if (sprung.complete(null) && !answer.join()) {
            leftInDoubt.complete(null);
            throw new CommitStateUnknownException(new IOException("the answer was lost"));
        }
        if (!madeFirst) {
            make.run();
        }
    }

    void awaitSprung() {
        assertThat(sprung).as("the phase's commit").succeedsWithin(Accrete.PATIENCE);
    }

    /** The committer is told that the outcome is not known. */
    void loseAnswer() {
        answer.complete(false);
        assertThat(leftInDoubt).succeedsWithin(Accrete.PATIENCE);
    }

    void release() {
        answer.complete(true);
    }

    @Override
    public void close() {
        sprung.complete(null);
        release();
    }
}
