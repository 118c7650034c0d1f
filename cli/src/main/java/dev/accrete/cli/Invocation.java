package dev.accrete.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.function.IntSupplier;

/** The working folder and the output streams of one command. */
record Invocation(Path folder, PrintStream out, PrintStream error, Runnable onClosedOutput) {
    /** A closed pipe ends the process quietly, because its reader, such as `head`, has all that it wants. */
    private static final Invocation PROCESS = of(
            Path.of(""),
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            () -> System.exit(0));

    /** The threads that a command starts inherit its invocation, because they report its progress. */
    private static final ThreadLocal<Invocation> CURRENT = new InheritableThreadLocal<>();

    static Invocation ofProcess() {
        return PROCESS;
    }

    static Invocation of(Path folder, OutputStream out, OutputStream error, Runnable onClosedOutput) {
        return new Invocation(
                folder.toAbsolutePath(),
                new PrintStream(out, false, UTF_8),
                new PrintStream(error, true, UTF_8),
                onClosedOutput);
    }

    static Invocation current() {
        return requireNonNullElse(CURRENT.get(), PROCESS);
    }

    /** Runs the command with this invocation as the current one, and returns its exit code. */
    int run(IntSupplier command) {
        CURRENT.set(this);
        try {
            return command.getAsInt();
        } finally {
            CURRENT.remove();
        }
    }
}
