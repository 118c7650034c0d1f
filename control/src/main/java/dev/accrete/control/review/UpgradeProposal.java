package dev.accrete.control.review;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.Repository;
import dev.accrete.control.project.Upgrade;
import dev.accrete.control.project.Workspace;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one branch, with one pull request, that upgrades the files which an earlier release generated. */
final class UpgradeProposal {
    /** This is outside accrete/, where it could collide with the name of a source. */
    static final String BRANCH = "accrete-upgrade";

    private static final String OPENED = "refs/accrete/opened-upgrade";
    private static final Logger LOG = LoggerFactory.getLogger(UpgradeProposal.class);

    private UpgradeProposal() {}

    /**
     * Brings the branch up to date, and returns a notice if it did or could not. A failure is not thrown, because the tables
     * run on with their old files, and the next poll tries again.
     */
    static Optional<String> refresh(Project project) {
        try (Repository repository = Repository.open(project.root())) {
            // A table with a branch of its own is left out, since the two branches would conflict.
            Upgrade upgrade = new Upgrade(
                    Workspace.locked(project.root(), workspace -> Upgrade.of(workspace.project())).tables().stream()
                            .filter(table -> !Reviews.isProposed(project, repository, table.id()))
                            .toList());
            if (upgrade.tables().isEmpty()) {
                withdraw(project, repository);
                return Optional.empty();
            }
            return propose(project, repository, upgrade);
        } catch (AccreteException e) {
            String notice = "cannot propose the upgrade of the generated files: " + e.getMessage();
            LOG.warn("{}; {}", notice, e.help());
            return Optional.of("warning: " + notice + "\n  help: " + e.help());
        }
    }

    private static Optional<String> propose(Project project, Repository repository, Upgrade upgrade) {
        Map<String, @Nullable String> files = upgrade.files(project);
        // The digest shows whether the branch already has these files, so that a reviewed branch is not pushed again.
        String trailer = "Generated-files: " + Names.digest(Json.write(files), 16);
        boolean pushed = repository.unmergedMessages(Remote.ref(project, BRANCH)).stream()
                .anyMatch(message -> message.contains(trailer));
        if (pushed && repository.has(OPENED)) {
            return Optional.empty();
        }
        if (!pushed) {
            Optional<String> commit = repository.draft(
                    "HEAD", files, upgrade.title() + "\n\n" + upgrade.description() + "\n\n" + trailer);
            if (commit.isEmpty()) {
                return Optional.empty();
            }
            if (!isOpen(project, repository)) {
                forgetPullRequest(project);
            }
            Remote.push(project, commit.get(), BRANCH);
        }
        Remote.openPullRequestOnce(project, repository, OPENED, BRANCH, upgrade.title(), upgrade.description());
        return Optional.of(upgrade.title() + "; proposed on the branch " + BRANCH);
    }

    /** Whether the remote has the branch, and the project has neither merged nor squashed it. */
    private static boolean isOpen(Project project, Repository repository) {
        String pushed = Remote.ref(project, BRANCH);
        return !repository.unmergedMessages(pushed).isEmpty() && !repository.hasChangesOf(pushed);
    }

    /** Deletes the branch that this clone proposed, once it is merged or no table needs it. */
    private static void withdraw(Project project, Repository repository) {
        if (repository.has(OPENED)) {
            forgetPullRequest(project);
            if (repository.has(Remote.ref(project, BRANCH))) {
                Remote.push(project, "", BRANCH);
            }
        }
    }

    private static void forgetPullRequest(Project project) {
        Remote.run(project, List.of("git", "update-ref", "-d", OPENED));
    }
}
