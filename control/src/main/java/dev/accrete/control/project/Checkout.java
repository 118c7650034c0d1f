package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The branch that a controller was started on. Another branch's files say nothing of what should run, so the controller
 * neither reads nor writes them. One that was started on no branch follows whatever is checked out.
 */
public final class Checkout {
    private static final Duration LONGEST_CHECKOUT = Duration.ofSeconds(5);

    private final Path root;
    private final Optional<String> branch;

    public Checkout(Path root) {
        this.root = root;
        try (Repository repository = Repository.open(root)) {
            branch = repository.checkedOutBranch();
        }
    }

    /** Why the folder's files must be left alone for now, if they must. */
    public Optional<AccreteException> elsewhere() {
        try (Repository repository = Repository.open(root)) {
            // Git changes the files first, and the branch last.
            Threads.await(() -> !repository.isLocked(), LONGEST_CHECKOUT);
            Optional<String> now = repository.checkedOutBranch();
            return branch.filter(home -> !branch.equals(now))
                    .map(home -> AccreteException.usage(
                            "the project's folder has "
                                    + now.map(name -> "the branch " + name).orElse("no branch")
                                    + " checked out, and the controller runs " + home,
                            "check out " + home + " again, or start the controller again to run these files."
                                    + " Until then the tables go on as they were, and nothing is committed"));
        }
    }

    public void requireHome() {
        elsewhere().ifPresent(problem -> {
            throw problem;
        });
    }
}
