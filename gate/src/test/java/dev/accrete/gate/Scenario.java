package dev.accrete.gate;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.schema.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One of the files in scenarios/. */
record Scenario(String name, String text) {
    static List<Scenario> all(Dialect dialect) throws IOException {
        List<Scenario> scenarios = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/scenarios", dialect.toString()))) {
            for (Path file : files.sorted().toList()) {
                scenarios.add(new Scenario(file.getFileName().toString(), Files.readString(file)));
            }
        }
        return scenarios;
    }

    String header(String field) {
        return text.lines()
                .filter(line -> line.startsWith("-- " + field + ": "))
                .map(line -> line.split(": ", 2)[1])
                .collect(joining());
    }

    String setup() {
        return text.split("\n-- changes\n", -1)[0];
    }

    String changes() {
        return (text + "\n-- changes\n").split("\n-- changes\n", -1)[1];
    }

    @Override
    public String toString() {
        return name;
    }
}
