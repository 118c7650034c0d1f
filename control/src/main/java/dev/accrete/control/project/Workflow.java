package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The GitHub workflow that runs `accrete check` on each pull request. */
public final class Workflow {
    private static final String FILE = ".github/workflows/accrete.yml";
    private static final String TEMPLATE = """
            name: Accrete
            on: pull_request
            permissions:
              contents: read
            jobs:
              check:
                runs-on: ubuntu-latest
                steps:
                  - uses: actions/checkout@v4
                    with:
                      fetch-depth: 0
                  - uses: %s
            """;
    private static final String FOR_MIGRATIONS = """
                    with:
                      migrations: db/migration # where the SQL files are; for any other tool, run: COMMAND
                      dialect: mysql # or mariadb, or postgres
            """;

    private Workflow() {}

    public static String checked(String action) {
        if (!action.matches("[\\w.-]+/[\\w./-]+@[\\w./-]+")) {
            throw AccreteException.usage(
                    "'" + action + "' does not name an action",
                    "write it as OWNER/REPO@REF, for the repository that has Accrete");
        }
        return action;
    }

    /** In a project it checks the project's files, and elsewhere migrations. Returns the file's path. */
    public static String write(Path root, String action) {
        if (Files.exists(root.resolve(FILE))) {
            throw AccreteException.usage(FILE + " exists already", "edit it, or remove it and run this again");
        }
        TextFiles.write(
                root.resolve(FILE),
                TEMPLATE.formatted(action) + (Files.exists(root.resolve(Project.SETTINGS)) ? "" : FOR_MIGRATIONS),
                false);
        return FILE;
    }
}
