package dev.accrete.system;

import dev.accrete.source.mysql.ScratchMySql;
import java.io.IOException;

/** The MySQL server, and the project with `accrete run` up, that most tests share. Each has a database of its own. */
final class Shared {
    static final ScratchMySql MYSQL = mysql("--default-time-zone=+05:30", "--max-connections=500");

    private Shared() {}

    private static final class Running {
        static final Accrete PROJECT = start();

        private static Accrete start() {
            Accrete accrete = Accrete.on(MYSQL, """
                    mask-key: ${MASK_KEY}
                    sensitive: {names: ['*_ssn'], comment-marker: '@private'}
                    topics: {partitions: 2}
                    """);
            accrete.rewrite(".env", text -> text + "MASK_KEY=a key for the tests alone\n");
            accrete.run();
            return accrete;
        }
    }

    static Source source() {
        return new Source(MYSQL, Running.PROJECT);
    }

    static ScratchMySql mysql(String... options) {
        try {
            return Cleanup.later(ScratchMySql.start(Accrete.folder("mysql"), System.err::println, options));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
