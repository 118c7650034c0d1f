package dev.accrete.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import java.io.Serializable;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A source server and the account to use on it. The password is never printed. */
public record Endpoint(Dialect dialect, String host, int port, String user, String password) implements Serializable {
    // Not java.net.URI, which refuses host names with _ and passwords as people paste them.
    private static final Pattern URL = Pattern.compile(
            "(\\w+)://([^:@/]+)(?::(.*))?@(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::(\\d{1,5}))?/?", Pattern.DOTALL);

    public static Endpoint parse(String url) {
        Matcher parts = URL.matcher(url.strip());
        String help = "write it as mysql://user[:password]@host:port, with no database name or options";
        if (!parts.matches() || (parts.group(5) != null && Integer.parseInt(parts.group(5)) > 65_535)) {
            throw AccreteException.usage("the source's URL cannot be read", help);
        }
        if (!parts.group(1).equalsIgnoreCase("mysql")) {
            throw AccreteException.usage("this release has no " + parts.group(1) + " source", help);
        }
        return new Endpoint(
                Dialect.MYSQL,
                parts.group(4),
                parts.group(5) == null ? 3306 : Integer.parseInt(parts.group(5)),
                decode(parts.group(2)),
                decode(requireNonNullElse(parts.group(3), "")));
    }

    private static String decode(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw AccreteException.usage(
                    "the source's URL has a % that starts no escape", "write a % in a password as %25");
        }
    }

    public Endpoint withPassword(String other) {
        return new Endpoint(dialect, host, port, user, other);
    }

    /** The URL without the password. */
    @Override
    public String toString() {
        return dialect + "://" + java.net.URLEncoder.encode(user, UTF_8).replace("+", "%20") + "@" + host + ":" + port;
    }
}
