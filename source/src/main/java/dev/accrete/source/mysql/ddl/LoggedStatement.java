package dev.accrete.source.mysql.ddl;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement from the binary log, with the settings of the session that ran it.
 *
 * @param database the session's current one; may be empty
 * @param sqlMode the bits of the server's sql_mode
 * @param databases those that the statement used, through triggers and functions too; null if the log does not list them
 * @param timeZone the session's, if it is known and the statement may have used it
 * @param connectionCharacterSet what its strings are converted to before anything else, if that is known
 * @param serverCharacterSet what a new database gets by default, if it is known
 */
public record LoggedStatement(
        String sql,
        String database,
        long sqlMode,
        boolean explicitTimestampDefaults,
        @Nullable List<String> databases,
        @Nullable String timeZone,
        @Nullable String connectionCharacterSet,
        @Nullable String serverCharacterSet) {
    public LoggedStatement(
            String sql,
            String database,
            long sqlMode,
            boolean explicitTimestampDefaults,
            @Nullable List<String> databases) {
        this(sql, database, sqlMode, explicitTimestampDefaults, databases, null, null, null);
    }

    public enum Mode {
        REAL_AS_FLOAT(0),
        PIPES_AS_CONCAT(1),
        ANSI_QUOTES(2),
        IGNORE_SPACE(3),
        ORACLE(9),
        MAXDB(12),
        NO_BACKSLASH_ESCAPES(20),
        STRICT_TRANS_TABLES(21),
        STRICT_ALL_TABLES(22),
        PAD_CHAR_TO_FULL_LENGTH(31);

        private final int bit;

        Mode(int bit) {
            this.bit = bit;
        }

        public long mask() {
            return 1L << bit;
        }
    }

    boolean has(Mode mode) {
        return (sqlMode & mode.mask()) != 0;
    }
}
