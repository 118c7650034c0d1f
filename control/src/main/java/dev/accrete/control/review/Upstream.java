package dev.accrete.control.review;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.Repository;
import dev.accrete.control.project.Workspace;
import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Settings;
import java.util.List;
import java.util.stream.Stream;

/** Keeps the project's branch level with the remote's copy of it. */
public final class Upstream {
    private Upstream() {}

    /** Merges the remote's copy of the current branch into the working tree. With {@code rollout: push} it then pushes. */
    public static void exchange(Project project) {
        String remote = project.settings().review().remote();
        try (Repository repository = Repository.open(project.root())) {
            // A merge, and the contracts' history, need the commits that a shallow clone lacks.
            Remote.run(
                    project,
                    repository.isShallow()
                            ? List.of("git", "fetch", "--quiet", "--prune", "--unshallow", "--", remote)
                            : List.of("git", "fetch", "--quiet", "--prune", "--", remote));
        }
        boolean ahead = Workspace.locked(project.root(), workspace -> {
            try (Repository repository = Repository.open(project.root())) {
                String upstream = Remote.ref(project, repository.branch());
                if (repository.has(upstream)) {
                    merge(project, repository, upstream);
                }
                return !repository.isAt(upstream);
            }
        });
        if (ahead && project.settings().rollout() == Settings.Rollout.PUSH) {
            Remote.run(project, List.of("git", "push", "--quiet", "--", remote, "HEAD"));
        }
    }

    /** Changes nothing. Fails unless the remote can be reached, and takes a push from this account. */
    public static void check(Project project) {
        String remote = project.settings().review().remote();
        Remote.run(
                project,
                List.of(
                        "git",
                        "push",
                        "--dry-run",
                        "--no-verify",
                        "--quiet",
                        "--",
                        remote,
                        "HEAD:refs/heads/accrete-doctor"));
    }

    private static void merge(Project project, Repository repository, String upstream) {
        try {
            Remote.run(
                    project,
                    Stream.of(
                                    List.of("git"),
                                    repository.committerOptions(),
                                    List.of("merge", "--quiet", "--no-edit", upstream))
                            .flatMap(List::stream)
                            .toList());
        } catch (AccreteException conflict) {
            if (repository.has("MERGE_HEAD")) {
                Remote.run(project, List.of("git", "merge", "--abort"));
            }
            throw conflict;
        }
    }
}
