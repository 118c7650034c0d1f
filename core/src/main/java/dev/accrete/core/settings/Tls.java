package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Names;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/**
 * How a connection to a source is secured.
 *
 * @param authority a PEM file with the certificates to trust; empty for Java's own
 */
public record Tls(Mode mode, String authority) implements Serializable {
    public static final Tls DEFAULT = new Tls(Mode.PREFER, "");

    public enum Mode {
        DISABLE("DISABLED"),
        PREFER("PREFERRED"),
        REQUIRE("REQUIRED"),
        VERIFY_CA("VERIFY_CA"),
        VERIFY_FULL("VERIFY_IDENTITY");

        private final String mySqlName;

        Mode(String mySqlName) {
            this.mySqlName = mySqlName;
        }

        public String mySqlName() {
            return mySqlName;
        }

        static Mode parse(String name) {
            return Arrays.stream(values())
                    .filter(mode -> mode.mySqlName.equalsIgnoreCase(name))
                    .findFirst()
                    .orElseGet(() -> Names.constant(Mode.class, name));
        }
    }

    /** Reads a URL's options, in PostgreSQL's spelling or in MySQL's. */
    static Tls parse(Map<String, String> options) {
        Mode mode = null;
        String authority = "";
        for (Map.Entry<String, String> option : options.entrySet()) {
            switch (option.getKey().toLowerCase(Locale.ROOT)) {
                case "sslmode", "ssl-mode" -> mode = Mode.parse(option.getValue());
                case "sslrootcert", "ssl-ca" -> authority = option.getValue();
                default ->
                    throw AccreteException.usage(
                            "the source's URL has an option that Accrete does not know",
                            "the valid ones are sslmode and sslrootcert");
            }
        }
        Tls tls = new Tls(requireNonNullElse(mode, authority.isEmpty() ? Mode.PREFER : Mode.VERIFY_FULL), authority);
        if (!authority.isEmpty() && !tls.verifies()) {
            throw AccreteException.usage(
                    "sslrootcert is of no use with sslmode=" + Names.label(tls.mode),
                    "use sslmode=verify-full or verify-ca");
        }
        return tls;
    }

    public boolean verifies() {
        return mode.compareTo(Mode.VERIFY_CA) >= 0;
    }

    /** These settings as the query string of a URL. Empty for the default. */
    @Override
    public String toString() {
        return equals(DEFAULT)
                ? ""
                : "?sslmode=" + Names.label(mode)
                        + (authority.isEmpty()
                                ? ""
                                : "&sslrootcert=" + Endpoint.encode(authority).replace("%2F", "/"));
    }
}
