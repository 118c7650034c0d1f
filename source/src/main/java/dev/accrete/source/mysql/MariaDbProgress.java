package dev.accrete.source.mysql;

/**
 * What capture keeps in its marks of MariaDB's GTIDs.
 *
 * @param awaited the last transactions that were read on another server, and that this one's log has yet to reach
 */
public record MariaDbProgress(MariaDbState read, MariaDbState awaited) {
    private static final String AWAITING = " awaiting ";

    public static MariaDbProgress parse(String text) {
        String[] parts = (text + AWAITING).split(AWAITING, -1);
        return new MariaDbProgress(MariaDbState.parse(parts[0]), MariaDbState.parse(parts[1]));
    }

    @Override
    public String toString() {
        return read + (awaited.numbers().isEmpty() ? "" : AWAITING + awaited);
    }
}
