package dev.accrete.control.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
    @TempDir
    Path root;

    @Test
    void commitsOnlyItsOwnFilesAndLeavesThemClean() throws Exception {
        Workspace.locked(root, workspace -> workspace.apply(new Edit(Map.of("old.txt", "old"), "First")));
        try (Git git = Git.open(root.toFile())) {
            Files.writeString(root.resolve("staged.txt"), "a person's");
            git.add().addFilepattern("staged.txt").call();
            Map<String, String> files = new HashMap<>(Map.of("tables/new.txt", "new"));
            files.put("old.txt", null);
            Workspace.locked(root, workspace -> workspace.apply(new Edit(files, "Second")));
            assertThat(git.log().call())
                    .extracting(commit -> commit.getShortMessage())
                    .containsExactly("Second", "First");
            assertThat(git.status().call().getUncommittedChanges()).containsExactly("staged.txt");
            assertThat(git.status().call().getUntracked()).isEmpty();
        }
    }

    @Test
    void anEditThatWasCutShortIsFinishedByWhoeverComesNext() throws Exception {
        Workspace.locked(root, workspace -> workspace.apply(new Edit(Map.of("a.txt", "1", "b.txt", "1"), "First")));
        Files.writeString(
                root.resolve(".accrete/edit.json"), Json.write(new Edit(Map.of("a.txt", "2", "b.txt", "2"), "Second")));
        Files.writeString(root.resolve("a.txt"), "2");
        Files.writeString(root.resolve(".git/index.lock"), "");
        assertThat(Workspace.<Optional<String>>locked(root, workspace -> TextFiles.read(root, "b.txt")))
                .contains("2");
        try (Git git = Git.open(root.toFile())) {
            assertThat(git.log().call()).hasSize(2);
            assertThat(git.status().call().isClean()).isTrue();
        }
    }

    @Test
    void secretsReadTheSameHoweverTheFileWasSaved() throws IOException {
        Secrets.store(root, "ODD", "it's \"$x\" # \\1");
        assertThat(Files.getPosixFilePermissions(root.resolve(".env")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        Files.writeString(
                root.resolve(".env"),
                "\uFEFF# note\r\n\r\nexport PLAIN = value\r\n" + Files.readString(root.resolve(".env")));
        assertThat(new Secrets(root).expand("${PLAIN}/${ODD}")).isEqualTo("value/it's \"$x\" # \\1");
        assertThatThrownBy(() -> new Secrets(root).expand("${ABSENT}"))
                .hasMessageContaining("${ABSENT}, which is not set");
    }
}
