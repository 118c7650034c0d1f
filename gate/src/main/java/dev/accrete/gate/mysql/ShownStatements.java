package dev.accrete.gate.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the statements of the check's own session with a query, which is quick but does not tell their settings. */
final class ShownStatements {
    private static final Pattern QUERY = Pattern.compile("(?s)(?:use `((?:[^`]|``)*)`; )?(.*)");

    private ShownStatements() {}

    static List<LoggedStatement> since(MySqlConnection server, Binlog.Place from, MySqlSession.Settings settings) {
        return server.strings("SHOW BINARY LOGS").stream()
                .filter(file -> Binlog.Place.number(file) >= Binlog.Place.number(from.file()))
                .flatMap(file -> server
                        .query(
                                "SHOW BINLOG EVENTS IN ? FROM ?",
                                row -> row.getString(3).startsWith("Query") ? row.getString(6) : "",
                                file,
                                file.equals(from.file()) ? from.offset() : Binlog.FIRST_OFFSET)
                        .stream())
                .map(QUERY::matcher)
                .filter(query -> query.matches() && !query.group().isEmpty())
                .map(query -> new LoggedStatement(
                        query.group(2),
                        requireNonNullElse(query.group(1), "").replace("``", "`"),
                        settings.sqlMode(),
                        settings.explicitTimestampDefaults(),
                        null,
                        // The zone SYSTEM tells nothing, since production's is not this machine's.
                        settings.timeZone().equals("SYSTEM") ? null : settings.timeZone(),
                        settings.characterSet(),
                        null))
                .toList();
    }
}
