package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Span;
import org.jspecify.annotations.Nullable;

/**
 * The settings of `run` for serving its status page and metrics, and for sending alerts.
 *
 * @param address host:port; port 0 is any that is free
 * @param convergenceDeadline how long after a schema change its table may take to be current again
 */
public record Monitoring(
        String address, @Nullable String token, @Nullable String webhook, Span convergenceDeadline) {
    public static final Monitoring DEFAULT = new Monitoring("127.0.0.1:0", null, null, Span.parse("1h"));

    public Monitoring {
        address = requireNonNullElse(address, "127.0.0.1:0");
        convergenceDeadline = requireNonNullElse(convergenceDeadline, Span.parse("1h"));
        if (!address.matches(".+:\\d{1,5}")
                || Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)) > 65_535) {
            throw AccreteException.usage("address is '" + address + "'", "write it as host:port");
        }
        if (token != null) {
            Settings.checkNoSecret("token", token);
        }
    }

    public String host() {
        return address.substring(0, address.lastIndexOf(':'));
    }

    public int port() {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }
}
