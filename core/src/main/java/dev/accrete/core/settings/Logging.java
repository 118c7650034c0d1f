package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import dev.accrete.core.text.Names;

/** Where the controller's log goes, how much it tells, and in which format. */
public record Logging(Destination to, Level level, Format format) {
    public static final Logging DEFAULT = new Logging(Destination.FILE, Level.INFO, Format.TEXT);

    public Logging {
        to = requireNonNullElse(to, Destination.FILE);
        level = requireNonNullElse(level, Level.INFO);
        format = requireNonNullElse(format, Format.TEXT);
    }

    public enum Destination {
        FILE,
        STDERR;

        @JsonCreator
        public static Destination parse(String label) {
            return Names.constant(Destination.class, label);
        }
    }

    public enum Level {
        ERROR,
        WARN,
        INFO,
        DEBUG;

        @JsonCreator
        public static Level parse(String label) {
            return Names.constant(Level.class, label);
        }
    }

    public enum Format {
        TEXT,
        JSON;

        @JsonCreator
        public static Format parse(String label) {
            return Names.constant(Format.class, label);
        }
    }
}
