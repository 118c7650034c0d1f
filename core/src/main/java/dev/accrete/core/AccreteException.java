package dev.accrete.core;

import static java.util.Objects.requireNonNull;

/** A failure that is told to the user as it is: what is wrong, where, and the next step. */
public final class AccreteException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Whose fault it is, which decides the exit code. */
    public enum Kind {
        USAGE(2),
        BROKEN(3);

        private final int exitCode;

        Kind(int exitCode) {
            this.exitCode = exitCode;
        }

        public int exitCode() {
            return exitCode;
        }
    }

    private final Kind kind;
    private final String help;

    public AccreteException(Kind kind, String message, String help) {
        super(message);
        this.kind = kind;
        this.help = help;
    }

    public static AccreteException usage(String message, String help) {
        return new AccreteException(Kind.USAGE, message, help);
    }

    public static AccreteException broken(String message, String help) {
        return new AccreteException(Kind.BROKEN, message, help);
    }

    /** The most telling failure in a chain of causes: ours if there is one, else the innermost. */
    public static AccreteException from(Throwable failure, String help) {
        Throwable cause = failure;
        while (!(cause instanceof AccreteException) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof AccreteException known) {
            return known;
        }
        AccreteException wrapped = broken(
                cause.toString()
                        .replaceFirst("^([a-z]\\w*\\.)+", "")
                        .lines()
                        .findFirst()
                        .orElse(""),
                help);
        wrapped.initCause(failure);
        return wrapped;
    }

    public AccreteException about(String subject) {
        return new AccreteException(kind, subject + ": " + getMessage(), help);
    }

    public Kind kind() {
        return kind;
    }

    public String help() {
        return help;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
