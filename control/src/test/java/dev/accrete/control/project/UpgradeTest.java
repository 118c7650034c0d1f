package dev.accrete.control.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.control.review.Reviews;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Starts from files that the release df7fc69 generated. They are never to be generated again. */
class UpgradeTest {
    private static final Path FIXTURE = Path.of("src/test/resources/project-df7fc69");
    private static final String ORDERS = "tables/main/shop/orders/schema.yaml";
    private static final String GENERATED = "generated/main/shop/orders/";
    private static final String UPGRADE = "accrete-upgrade";

    private Path root;
    private Path upstream;

    @BeforeEach
    void copyFixture(@TempDir Path folder) throws Exception {
        root = folder.resolve("project");
        upstream = folder.resolve("upstream.git");
        for (String file : TextFiles.list(FIXTURE, "")) {
            edit(file, none -> TextFiles.read(FIXTURE, file).orElseThrow());
        }
        git(root, "init", "--initial-branch=main");
        commit("Onboard");
    }

    @Test
    void theControllerCommitsEveryTableAtOnceAndOnlyOnce() throws Exception {
        ProjectTable before = orders();
        ProjectSnapshot snapshot = ProjectSnapshot.read(root, null);
        assertThat(snapshot.problems()).isEmpty();
        assertThat(snapshot.notice().orElseThrow()).startsWith("Upgrade the generated files of 3 tables; committed ");
        assertThat(snapshot.tables()).hasSize(3).noneMatch(ProjectTable::isOutdated);
        assertThat(snapshot.stamp()).isEqualTo(FileStamps.of(root));
        assertThat(ProjectSnapshot.read(root, snapshot).notice()).isEmpty();
        assertThat(git(root, "log", "--format=%s"))
                .containsExactly("Upgrade the generated files of 3 tables", "Onboard");
        assertThat(git(root, "status", "--porcelain")).isEmpty();
        assertThat(generate()).isEmpty();
        // A read in progress is identified by these two files, and would start again if they changed.
        assertThat(orders().files().files().get("capture.yaml"))
                .isEqualTo(before.files().files().get("capture.yaml"));
        assertThat(orders().files().read()).isEqualTo(before.files().read());
    }

    @Test
    void aWindowsCheckoutReadsTheSameBeforeAndAfter() {
        for (boolean upgrades : List.of(true, false)) {
            TextFiles.list(root, "generated")
                    .forEach(file -> edit(file, text -> "\uFEFF" + text.replace("\n", "\r\n")));
            ProjectSnapshot snapshot = ProjectSnapshot.read(root, null);
            assertThat(snapshot.problems()).isEmpty();
            assertThat(snapshot.notice().isPresent()).isEqualTo(upgrades);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandEditIsRefusedWhetherOrNotItIsCommitted(boolean committed) throws Exception {
        edit(GENERATED + "merge.sql", text -> text + "-- mine\n");
        if (committed) {
            commit("Tune the merge");
        }
        assertRefusedAndUntouched(GENERATED + "merge.sql is not what schema.yaml and sink.yaml generate");
        assertThat(ProjectCheck.of(Project.open(root), null)).anyMatch(finding -> finding.isError());
    }

    @Test
    void aSettingThatNobodyGeneratedForIsRefused() throws Exception {
        edit("tables/main/shop/orders/sink.yaml", none -> "buckets: 4\n");
        assertRefusedAndUntouched(GENERATED + "base-table.yaml is not what");
    }

    @Test
    void aLaterGeneratorsFilesAreRefusedByName() throws Exception {
        edit(GENERATED + "manifest.yaml", none -> "novelty: [1]\nversion: 99\n");
        String message = GENERATED + "manifest.yaml: the generated code has format version 99";
        assertRefusedAndUntouched(message);
        assertThatThrownBy(this::generate).hasMessageStartingWith(message);
    }

    @Test
    void aLaterReleasesUnfinishedEditIsRefusedByName() throws Exception {
        String note = "{\"files\":[\"a\"],\"version\":2}";
        edit(".accrete/edit.json", none -> note);
        assertThatThrownBy(() -> ProjectSnapshot.read(root, null))
                .hasMessageStartingWith(".accrete/edit.json: the unfinished edit has format version 2");
        assertThat(root.resolve(".accrete/edit.json")).hasContent(note);
        assertThat(git(root, "status", "--porcelain")).isEmpty();
    }

    @Test
    void otherCommandsWorkBeforeTheUpgrade() throws Exception {
        assertThat(ProjectCheck.of(Project.open(root), "HEAD")).isEmpty();
        Workspace.locked(
                root,
                workspace -> Decisions.approve(
                        workspace,
                        orders().config(),
                        List.of(new Approval(
                                Rule.DROP_COLUMN, "total", false, "unused", "Test", "2026-01-01T00:00:00Z", false))));
        assertThat(git(root, "show", "--name-only", "--format=")).allMatch(file -> file.startsWith("tables/"));
        assertThat(orders().isOutdated()).isTrue();
        assertThat(generate()).contains(GENERATED + "manifest.yaml");
        assertThat(Upgrade.of(Project.open(root)).tables()).isEmpty();
    }

    @Test
    void gitTellsTheGeneratorsChangesFromAPersons() throws Exception {
        GeneratedFolder folder = new GeneratedFolder(root, orders().id());
        assertThat(folder.wasGeneratedInGit("merge.sql")).isTrue();

        edit("tables/main/shop/orders/sink.yaml", none -> "columns: {total: {rename: sum}}\n");
        commit("Rename a column");
        generate();
        commit("Generate, in a commit of its own");
        assertThat(folder.wasGeneratedInGit("merge.sql")).isTrue();

        edit(GENERATED + "merge.sql", text -> text + "-- mine\n");
        assertThat(folder.wasGeneratedInGit("merge.sql")).isFalse();
        edit("tables/main/shop/orders/sink.yaml", text -> text + "merge-interval: 5m\n");
        commit("Evolve main:shop.orders");
        assertThat(folder.wasGeneratedInGit("merge.sql")).isFalse();

        generate();
        commit("Take the hand edit back");
        assertThat(folder.wasGeneratedInGit("merge.sql")).isTrue();
    }

    @Test
    void underReviewOneBranchIsProposedWhileTheOldFilesRun() throws Exception {
        Project project = reviewed("echo $0 >> ../requests");
        ProjectSnapshot snapshot = ProjectSnapshot.read(root, null);
        assertThat(snapshot.problems()).isEmpty();
        assertThat(snapshot.tables()).hasSize(3).allMatch(ProjectTable::isOutdated);
        assertThat(Reviews.pull(project).orElseThrow()).contains("3 tables; proposed on the branch " + UPGRADE);
        List<String> proposed = git(upstream, "rev-parse", UPGRADE);
        assertThat(Reviews.pull(project)).isEmpty();
        assertThat(git(upstream, "rev-parse", UPGRADE)).isEqualTo(proposed);
        assertThat(git(root, "status", "--porcelain")).isEmpty();

        // A table's own change is proposed meanwhile, and the two branches merge without a conflict.
        Shape shape = orders().contract().shape();
        List<Column> columns = Stream.concat(shape.columns().stream(), Stream.of(new Column("coupon", "text", true)))
                .toList();
        Reviews.propose(project, orders().evolve(Shape.of(columns, shape.key()), Map.of()), "Add coupon", "");
        assertThat(root.resolveSibling("requests")).hasContent(UPGRADE + "\naccrete/main/shop/orders");
        Path reviewer = root.resolveSibling("reviewer");
        git(root, "clone", upstream.toString(), reviewer.toString());
        git(reviewer, "merge", "--squash", "origin/" + UPGRADE);
        git(reviewer, "commit", "--message", "Squashed");
        git(reviewer, "merge", "--no-edit", "origin/accrete/main/shop/orders");
        git(reviewer, "push");

        assertThat(Reviews.pull(project)).isEmpty();
        ProjectSnapshot merged = ProjectSnapshot.read(root, snapshot);
        assertThat(merged.problems()).isEmpty();
        assertThat(merged.tables()).hasSize(3).noneMatch(ProjectTable::isOutdated);
        assertThat(git(upstream, "branch", "--list", UPGRADE)).isEmpty();
    }

    @Test
    void aPullRequestThatCannotBeOpenedIsReportedAndTriedAgain() throws Exception {
        Project project = reviewed("test -e ../allowed");
        assertThat(Reviews.pull(project).orElseThrow()).contains("cannot propose the upgrade");
        Files.createFile(root.resolveSibling("allowed"));
        assertThat(Reviews.pull(project).orElseThrow()).contains("proposed on the branch");
    }

    private Project reviewed(String script) throws Exception {
        edit(
                "accrete.yaml",
                text -> text.replace("rollout: auto", "rollout: review") + "review: {command: [sh, -c, '" + script
                        + "', '{branch}']}\n");
        commit("Review changes");
        git(root, "clone", "--bare", ".", upstream.toString());
        git(root, "remote", "add", "origin", upstream.toString());
        Files.createDirectories(root.resolve(".accrete"));
        return Project.open(root);
    }

    private void assertRefusedAndUntouched(String message) throws Exception {
        FileStamps files = FileStamps.of(root);
        List<String> commits = git(root, "rev-list", "HEAD");
        assertThatThrownBy(ProjectSnapshot.read(root, null)::requireUsable).hasMessageStartingWith(message);
        assertThat(FileStamps.of(root)).isEqualTo(files);
        assertThat(git(root, "rev-list", "HEAD")).isEqualTo(commits);
    }

    private ProjectTable orders() {
        return Project.open(root).table(ORDERS);
    }

    private List<String> generate() {
        return List.copyOf(Workspace.locked(
                root,
                workspace -> Onboarding.generate(workspace, workspace.project().tables())));
    }

    private void edit(String file, UnaryOperator<String> change) {
        TextFiles.write(
                root.resolve(file), change.apply(TextFiles.read(root, file).orElse("")), false);
    }

    private void commit(String message) throws Exception {
        git(root, "add", "--all");
        git(root, "commit", "--message", message);
    }

    private static List<String> git(Path folder, String... arguments) throws IOException, InterruptedException {
        Process git = new ProcessBuilder(Stream.concat(
                                Stream.of("git", "-c", "user.name=Test", "-c", "user.email=test@localhost"),
                                Stream.of(arguments))
                        .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(git.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(git.waitFor()).as(output).isZero();
        return output.lines().toList();
    }
}
