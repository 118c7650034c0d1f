package dev.accrete.system;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Tests that run side by side, each on a table of its own, which also shows that tables leave each other alone. */
@Execution(ExecutionMode.CONCURRENT)
abstract class OnSharedProject {
    static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, n INT, note VARCHAR(20))";
    static final String ROWS = "INSERT INTO t VALUES (1, 10, 'one'), (2, 20, 'two'), (3, NULL, 'three')";

    final Source source = Shared.source();

    @AfterEach
    void offboard() {
        try (source) {
            source.offboard();
        }
    }
}
