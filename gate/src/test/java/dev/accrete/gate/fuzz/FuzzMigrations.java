package dev.accrete.gate.fuzz;

import dev.accrete.core.schema.Dialect;
import dev.accrete.gate.Scratch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine;

@CommandLine.Command(
        name = "scripts/fuzz-migrations",
        mixinStandardHelpOptions = true,
        description = "Prints each fault with the SQL that led to it, and exits with 1 if there is one.")
final class FuzzMigrations implements Callable<Integer> {
    @CommandLine.Option(names = "--seed", description = "Of the first table (default: ${DEFAULT-VALUE}).")
    private long seed = 1;

    @CommandLine.Option(names = "--runs", description = "Migrations for each database (default: ${DEFAULT-VALUE}).")
    private int runs = 1_000;

    @CommandLine.Option(names = "--dialect", description = "mysql, postgres or mariadb. The default is all three.")
    private List<String> dialects = new ArrayList<>();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FuzzMigrations()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<String> faults = new ArrayList<>();
        Consumer<String> progress = System.err::println;
        for (String name : dialects.isEmpty() ? List.of("mysql", "postgres", "mariadb") : dialects) {
            Dialect dialect = Dialect.parse(name);
            try (Scratch server = Scratch.start(dialect, progress);
                    Fuzzer fuzzer = new Fuzzer(dialect, server)) {
                fuzzer.run(seed, runs, fault -> {
                    System.out.println(dialect + ", " + fault);
                    faults.add(fault);
                });
                System.out.println(dialect + ": " + fuzzer.tally);
            }
        }
        System.out.println(faults.size() + " faults");
        return faults.isEmpty() ? 0 : 1;
    }
}
