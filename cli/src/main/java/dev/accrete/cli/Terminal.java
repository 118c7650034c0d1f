package dev.accrete.cli;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Results go to standard output, and all else to standard error. */
final class Terminal {
    private Terminal() {}

    /** Prints a result for people, with its control characters made harmless. */
    static void result(String text) {
        data(Names.printable(text));
    }

    /** Prints a result for programs, exactly as it is. */
    static void data(String text) {
        Invocation invocation = Invocation.current();
        invocation.out().print(text + "\n");
        if (invocation.out().checkError()) {
            invocation.onClosedOutput().run();
        }
    }

    static void json(Object value) {
        data(Json.MAPPER.valueToTree(value).toPrettyString());
    }

    static void progress(String text) {
        Invocation.current().error().println(Names.printable(text));
    }

    /** Empty if the command does not run on a terminal. */
    static Optional<String> ask(String prompt) {
        return Optional.ofNullable(System.console())
                .filter(console -> Invocation.current().equals(Invocation.ofProcess()))
                .map(console -> console.readLine("%s", prompt));
    }

    /** Prints the failure with its help, and returns its exit code. */
    static int fail(Throwable cause) {
        if (System.getenv("ACCRETE_DEBUG") != null) {
            cause.printStackTrace(Invocation.current().error());
        }
        AccreteException failure = AccreteException.from(cause, "run it again with ACCRETE_DEBUG=1 to see where");
        progress(error(failure.getMessage(), failure.help()));
        return failure.kind().exitCode();
    }

    static String error(String message, String help) {
        return "error: " + message + "\n  help: " + help.replace("\n", "\n        ");
    }

    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** Lays the rows out in columns, each as wide as its widest cell. */
    static String table(List<List<String>> rows) {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row ->
                Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(i ->
                                row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
                        .collect(joining("  "))
                        .stripTrailing())
                .collect(joining("\n"));
    }

    /** A text with its line breaks, and every line but the first indented. */
    static String hanging(String text, int indent) {
        return text.strip().indent(indent).strip();
    }
}
