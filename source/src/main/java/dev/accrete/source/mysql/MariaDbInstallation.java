package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.source.ServerProcess;
import java.nio.file.Path;
import java.util.Optional;

/** Finds MariaDB's programs. conda-forge has no server to fetch in their place. */
final class MariaDbInstallation {
    private MariaDbInstallation() {}

    static boolean isAvailable() {
        return find("mariadbd").isPresent() && find("mariadb-install-db").isPresent();
    }

    static Path program(String name) {
        return find(name)
                .orElseThrow(
                        () -> AccreteException.broken(
                                "there is no " + name + " on this machine",
                                "install MariaDB 10.6 or later, as with `apt install mariadb-server-core` or `brew install mariadb`"));
    }

    private static Optional<Path> find(String name) {
        return ServerProcess.programs(name, MySqlInstallation.USUAL_PLACES).findFirst();
    }
}
