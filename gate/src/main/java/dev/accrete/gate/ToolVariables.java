package dev.accrete.gate;

import dev.accrete.core.settings.Endpoint;
import java.util.HashMap;
import java.util.Map;

/** The environment variables in which a migration tool gets the scratch server's address. */
public final class ToolVariables {
    static final String PASSWORD = "DATABASE_PASSWORD";

    private ToolVariables() {}

    /** The caller adds those that its database's own clients read. */
    public static Map<String, String> of(Endpoint server, String scheme, String jdbcScheme) {
        String user = Endpoint.encode(server.user());
        String password = Endpoint.encode(server.password());
        String place = server.host() + ":" + server.port() + "/" + Endpoint.encode(server.database());
        return new HashMap<>(Map.of(
                "DATABASE_URL",
                scheme + "://" + user + (password.isEmpty() ? "" : ":" + password) + "@" + place,
                "JDBC_URL",
                "jdbc:" + jdbcScheme + "://" + place + "?user=" + user + "&password=" + password,
                "DATABASE_HOST",
                server.host(),
                "DATABASE_PORT",
                String.valueOf(server.port()),
                "DATABASE_USER",
                server.user(),
                PASSWORD,
                server.password(),
                "DATABASE_NAME",
                server.database()));
    }
}
