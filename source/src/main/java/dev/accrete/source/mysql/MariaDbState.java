package dev.accrete.source.mysql;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How far a MariaDB log has come: the highest number that each server has given a transaction in each domain. */
public record MariaDbState(Map<Origin, Long> numbers) {
    private static final Pattern GTID = Pattern.compile("(?<![\\w-])(\\d+)-(\\d+)-(\\d+)(?![\\w-])");

    /** A GTID without its number. */
    public record Origin(long domain, long server) {}

    public MariaDbState {
        numbers = Map.copyOf(numbers);
    }

    /** Reads the GTIDs in a text such as {@code [0-1-72,0-2-80]}. */
    public static MariaDbState parse(String text) {
        return new MariaDbState(GTID.matcher(text)
                .results()
                .collect(Collectors.toMap(
                        gtid -> new Origin(Long.parseLong(gtid.group(1)), Long.parseLong(gtid.group(2))),
                        gtid -> Long.parseUnsignedLong(gtid.group(3)),
                        Math::max)));
    }

    /** Zero if the state has no transaction from there. */
    public long number(Origin origin) {
        return numbers.getOrDefault(origin, 0L);
    }

    boolean isWithin(MariaDbState other) {
        return numbers.keySet().stream().allMatch(origin -> number(origin) <= other.number(origin));
    }

    /**
     * Whether a replica has applied all of this state. One that was set up from a backup has no trace of older
     * transactions in its log, so those count if a later one of their domain does, or if it has applied nothing since.
     *
     * @param logged the replica's gtid_binlog_state
     * @param applied its gtid_slave_pos
     */
    boolean isAppliedBy(MariaDbState logged, MariaDbState applied) {
        return numbers.keySet().stream()
                .allMatch(origin -> logged.number(origin) > 0
                        ? logged.number(origin) >= number(origin)
                        : applied.number(origin) == number(origin) || isFollowed(origin));
    }

    private boolean isFollowed(Origin origin) {
        return numbers.keySet().stream()
                .anyMatch(other -> other.domain == origin.domain && number(other) > number(origin));
    }

    /** The part of this state that a log has yet to reach at {@code start}, and has reached by {@code end}. */
    MariaDbState between(MariaDbState start, MariaDbState end) {
        Map<Origin, Long> ahead = new HashMap<>(numbers);
        ahead.keySet().removeIf(origin -> start.number(origin) >= number(origin) || end.number(origin) == 0);
        return new MariaDbState(ahead);
    }

    @Override
    public String toString() {
        return numbers.keySet().stream()
                .map(origin -> origin.domain + "-" + origin.server + "-" + Long.toUnsignedString(number(origin)))
                .sorted()
                .collect(joining(","));
    }
}
