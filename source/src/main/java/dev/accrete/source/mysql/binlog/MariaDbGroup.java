package dev.accrete.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventData;
import dev.accrete.source.mysql.MariaDbState;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** MariaDB's GTID event, which starts a transaction in the place of BEGIN or XA START, or else a single statement. */
public record MariaDbGroup(long domain, long server, long number, Kind kind) implements EventData {
    private static final int STANDALONE = 1;
    private static final int HAS_COMMIT_ID = 2;
    private static final int PREPARED_XA = 64;
    private static final int COMPLETED_XA = 128;
    private static final int START_ALTER = 2;
    private static final int ROLLBACK_ALTER = 8;

    public enum Kind {
        TRANSACTION,
        XA_BRANCH,
        STATEMENT,
        /** An ALTER that has only begun or has failed, which binlog_alter_two_phase logs with the same text as one that is done. */
        NO_EFFECT
    }

    static MariaDbGroup read(long server, byte[] bytes) {
        ByteBuffer body = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int flags = body.get(12);
        int extra = (flags & HAS_COMMIT_ID) != 0 ? 21 : 13;
        Kind kind;
        if ((flags & PREPARED_XA) != 0) {
            kind = Kind.XA_BRANCH;
        } else if ((flags & STANDALONE) == 0) {
            kind = Kind.TRANSACTION;
        } else if ((flags & COMPLETED_XA) == 0
                && extra < bytes.length
                && (bytes[extra] & (START_ALTER | ROLLBACK_ALTER)) != 0) {
            kind = Kind.NO_EFFECT;
        } else {
            kind = Kind.STATEMENT;
        }
        return new MariaDbGroup(Integer.toUnsignedLong(body.getInt(8)), server, body.getLong(0), kind);
    }

    public MariaDbState.Origin origin() {
        return new MariaDbState.Origin(domain, server);
    }
}
