package dev.accrete.gate;

import org.flywaydb.core.Flyway;

/** Flyway as an application embeds it, with the Java migrations that are on the class path. */
public final class FlywayMain {
    private FlywayMain() {}

    public static void main(String[] arguments) {
        Flyway.configure()
                .dataSource(System.getenv("JDBC_URL"), null, null)
                .load()
                .migrate();
    }
}
