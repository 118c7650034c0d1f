package dev.accrete.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Results go to standard output, and all else to standard error. */
final class Terminal {
    private static final PrintStream OUT = new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8);
    private static final PrintStream ERROR = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);

    private Terminal() {}

    /** For people. */
    static void result(String text) {
        data(Names.printable(text));
    }

    /** For programs: exactly as it is. */
    static void data(String text) {
        OUT.print(text + "\n");
        if (OUT.checkError()) {
            // The reader, such as `head`, has all that it wants.
            System.exit(0);
        }
    }

    static void json(Object value) {
        data(Json.MAPPER.valueToTree(value).toPrettyString());
    }

    static void progress(String text) {
        ERROR.println(Names.printable(text));
    }

    /** Returns the exit code. */
    static int fail(Throwable cause) {
        if (System.getenv("ACCRETE_DEBUG") != null) {
            cause.printStackTrace(ERROR);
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

    /** Columns as wide as their widest cell. */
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
}
