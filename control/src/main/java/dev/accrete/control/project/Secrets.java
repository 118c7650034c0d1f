package dev.accrete.control.project;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of ${NAME} in accrete.yaml: from the environment, else from the project's .env. */
public final class Secrets {
    static final String FILE = ".env";

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)}");
    private static final Pattern ASSIGNMENT = Pattern.compile("(?:export\\s+)?(\\w+)\\s*=\\s*(.*)");

    private final Map<String, String> values = new HashMap<>();

    public Secrets(Path root) {
        List<String> lines =
                TextFiles.read(root, FILE).orElse("").lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher assignment = ASSIGNMENT.matcher(lines.get(i));
            if (assignment.matches()) {
                values.put(assignment.group(1), assignment.group(2).replaceFirst("^([\"'])(.*)\\1$", "$2"));
            } else if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
                throw AccreteException.usage(
                        FILE + ":" + (i + 1) + " is not NAME=value", "correct that line, or start it with #");
            }
        }
        values.putAll(System.getenv());
    }

    public Optional<String> find(String name) {
        return Optional.ofNullable(values.get(name));
    }

    public String expand(String text) {
        return REFERENCE
                .matcher(text)
                .replaceAll(reference -> Matcher.quoteReplacement(find(reference.group(1))
                        .orElseThrow(() -> AccreteException.usage(
                                Project.SETTINGS + " uses " + reference.group() + ", which is not set",
                                "add " + reference.group(1) + "=... to " + FILE + ", or set it in the environment"))));
    }

    static void store(Path root, String name, String value) {
        if (value.lines().count() > 1) {
            throw AccreteException.usage(
                    "a secret with a line break cannot go in " + FILE, "set " + name + " in the environment instead");
        }
        String others = TextFiles.read(root, FILE)
                .orElse("")
                .lines()
                .filter(line -> !line.strip().matches("(export\\s+)?" + name + "\\s*=.*"))
                .map(line -> line + "\n")
                .collect(joining());
        TextFiles.write(root.resolve(FILE), others + name + "='" + value + "'\n", true);
    }
}
