package dev.accrete.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.source.Trait;
import java.io.Serializable;
import java.net.URL;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A source server and the account to use on it. The password is never printed.
 *
 * @param database empty unless this kind of source has one in its URL
 * @param slot the name of the replication slot and of all else that Accrete creates in the source, if it creates any
 * @param rotating where the password comes from, if it is not given
 */
public record Endpoint(
        Dialect dialect,
        String host,
        int port,
        String user,
        String password,
        String database,
        Tls tls,
        String slot,
        @Nullable PasswordSource rotating)
        implements Serializable {
    // Not java.net.URI, which refuses host names with _ and passwords as people paste them.
    private static final Pattern URL = Pattern.compile(
            "(\\w+)://([^:@/]+)(?::(.*))?@(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::(\\d{1,5}))?(?:/([^/?@]*))?(?:\\?([^@]*))?",
            Pattern.DOTALL);
    private static final String FORMS = "write it as " + forms(false, "") + ", or " + forms(true, "/database");

    public Endpoint(Dialect dialect, String host, int port, String user, String password) {
        this(dialect, host, port, user, password, "", Tls.DEFAULT, "", null);
    }

    /** Reads a source's URL, and refuses a database name where the source is a whole server. */
    public static Endpoint parse(String url) {
        Endpoint endpoint = parseWithDatabase(url);
        if (!endpoint.dialect.has(Trait.URL_NAMES_DATABASE) && !endpoint.database.isEmpty()) {
            throw AccreteException.usage(
                    "the URL of a " + endpoint.dialect.product() + " source has no database name", FORMS);
        }
        return endpoint;
    }

    public static Endpoint parseWithDatabase(String url) {
        Matcher parts = URL.matcher(url.strip());
        if (!parts.matches() || (parts.group(5) != null && Integer.parseInt(parts.group(5)) > 65_535)) {
            throw AccreteException.usage("the source's URL cannot be read", FORMS);
        }
        Dialect dialect;
        try {
            dialect = Dialect.parse(parts.group(1)).inUrl();
        } catch (AccreteException unknown) {
            throw AccreteException.usage("this release has no " + parts.group(1) + " source", FORMS);
        }
        String database = decode(requireNonNullElse(parts.group(6), ""));
        if (dialect.has(Trait.URL_NAMES_DATABASE) && database.isEmpty()) {
            throw AccreteException.usage("the URL of a " + dialect.product() + " source needs its database", FORMS);
        }
        Map<String, String> options = new HashMap<>();
        Pattern.compile("([^&=]+)=?([^&]*)")
                .matcher(requireNonNullElse(parts.group(7), ""))
                .results()
                .forEach(option -> options.put(option.group(1), decode(option.group(2))));
        return new Endpoint(
                dialect,
                parts.group(4),
                parts.group(5) == null ? dialect.profile().defaultPort() : Integer.parseInt(parts.group(5)),
                decode(parts.group(2)),
                decode(requireNonNullElse(parts.group(3), "")),
                database,
                Tls.parse(options),
                "",
                null);
    }

    /** How the URLs that do, or do not, name a database are written: the first in full, and the others by their scheme. */
    private static String forms(boolean namesDatabase, String path) {
        List<String> schemes = Arrays.stream(Dialect.values())
                .filter(kind -> kind.has(Trait.URL_NAMES_DATABASE) == namesDatabase)
                .map(kind -> kind.inUrl() + "://")
                .distinct()
                .toList();
        return schemes.get(0) + "user[:password]@host:port" + path
                + (schemes.size() == 1
                        ? ""
                        : schemes.stream().skip(1).collect(joining(" or ", ", the same with ", "")));
    }

    private static String decode(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw AccreteException.usage(
                    "the source's URL has a % that starts no escape", "write a % in a password as %25");
        }
    }

    public static String encode(String part) {
        return URLEncoder.encode(part, UTF_8).replace("+", "%20");
    }

    public Endpoint withPassword(String other) {
        return as(user, other);
    }

    public Endpoint as(String otherUser, String otherPassword) {
        return new Endpoint(dialect, host, port, otherUser, otherPassword, database, tls, slot, null);
    }

    public Endpoint withDialect(Dialect other) {
        return new Endpoint(other, host, port, user, password, database, tls, slot, rotating);
    }

    public Endpoint withDatabase(String other) {
        return new Endpoint(dialect, host, port, user, password, other, tls, slot, rotating);
    }

    public Endpoint withTls(Tls other) {
        return new Endpoint(dialect, host, port, user, password, database, other, slot, rotating);
    }

    public Endpoint withSlot(String other) {
        return new Endpoint(dialect, host, port, user, password, database, tls, other, rotating);
    }

    public Endpoint withPasswordFrom(PasswordSource source) {
        return new Endpoint(dialect, host, port, user, "", database, tls, slot, source);
    }

    /** The URL without the password. */
    @Override
    public String toString() {
        return dialect.inUrl() + "://" + encode(user) + "@" + host + ":" + port
                + (database.isEmpty() ? "" : "/" + encode(database)) + tls;
    }
}
