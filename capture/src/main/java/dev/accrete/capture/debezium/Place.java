package dev.accrete.capture.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in the database's own log, as far as Debezium tells it. Numbers are in commit order only within one lane.
 *
 * @param lane the server's part of a GTID; empty for PostgreSQL, and for MySQL without GTIDs
 * @param time the source's clock, in epoch milliseconds
 */
record Place(String lane, long number, long time) {
    /** A transaction's number, and the address in the WAL of the message that names it. */
    private static final Pattern IN_WAL = Pattern.compile("(\\d{1,19}):(\\d{1,19})");

    private static final Pattern IN_BINLOG = Pattern.compile("file=.*\\.(\\d{1,9}),pos=(\\d{1,10})");
    private static final Pattern GTID = Pattern.compile("(.+):(\\d{1,19})");

    /** Debezium's list of the commit before this change's, and the change's own address. */
    private static final Pattern SEQUENCE = Pattern.compile("\\[\"(\\d{1,19})\",.*");

    /** The part of a transaction's id that all its messages share. */
    static String transaction(String id) {
        Matcher wal = IN_WAL.matcher(id);
        return wal.matches() ? wal.group(1) : id;
    }

    /** Throws {@link IllegalArgumentException} for an id that is of neither database. */
    static Place ofTransaction(String id, long time) {
        Matcher wal = IN_WAL.matcher(id);
        if (wal.matches()) {
            return new Place("", Long.parseLong(wal.group(2)), time);
        }
        Matcher binlog = IN_BINLOG.matcher(id);
        if (binlog.matches()) {
            return new Place("", (Long.parseLong(binlog.group(1)) << 32) | Long.parseLong(binlog.group(2)), time);
        }
        Matcher gtid = GTID.matcher(id);
        if (gtid.matches()) {
            return new Place(gtid.group(1), Long.parseLong(gtid.group(2)), time);
        }
        throw new IllegalArgumentException("no transaction's id");
    }

    /** Of a change: after the transaction before its own, and no later than its own. */
    static Place ofChange(JsonNode source, String transactionId) {
        if (!source.has("lsn")) {
            return ofTransaction(transactionId, source.path("ts_ms").asLong());
        }
        // A change's own address is not in commit order. It serves only for the first transaction, which has no other.
        Matcher sequence = SEQUENCE.matcher(source.path("sequence").asText(""));
        return new Place(
                "",
                sequence.matches()
                        ? Long.parseLong(sequence.group(1)) + 1
                        : source.path("lsn").asLong(),
                source.path("ts_ms").asLong());
    }

    /** Of something in MySQL's log that is in no transaction. */
    static Place ofStatement(JsonNode source) {
        return ofTransaction(
                source.path("gtid").isTextual()
                        ? source.path("gtid").asText()
                        : "file=" + source.path("file").asText() + ",pos="
                                + source.path("pos").asText(),
                source.path("ts_ms").asLong());
    }

    boolean isAfter(Place other) {
        return lane.equals(other.lane) ? number > other.number : time > other.time;
    }
}
