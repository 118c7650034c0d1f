package dev.accrete.capture.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.XAPrepareEventData;
import dev.accrete.capture.ChangeSink;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Witness;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.binlog.MariaDbGroup;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the transactions in a run of binlog events. An XA transaction's rows wait for its commit, and count there. */
final class BinlogTransactions {
    private final ChangeSink stream;
    private final Statements statements;
    private final RowEvents rows;
    private final Cascades cascades;
    private final GtidTracker gtids;
    private final Map<String, XaBranch> prepared = new HashMap<>();

    /** The last mark. The log before it is published, and is read again only to find undecided XA transactions. */
    private final Position marked;

    private final boolean needsWitness;
    private Position boundary;
    private long offset;
    private boolean inTransaction;

    /** The last event that was read, once there has been one. */
    private @Nullable Witness last;

    /** Whether the transaction began with BEGIN or XA START. Any other ends with its first statement. */
    private boolean explicit;

    private boolean takesEffect = true;

    private @Nullable XaBranch branch;

    private record XaBranch(String id, Position start, List<Event> events) {}

    BinlogTransactions(
            ChangeSink stream,
            Statements statements,
            RowEvents rows,
            Cascades cascades,
            GtidTracker gtids,
            Position from,
            Position marked) {
        this.gtids = gtids;
        this.stream = stream;
        this.statements = statements;
        this.rows = rows;
        this.cascades = cascades;
        this.marked = marked;
        Witness known = stream.lastMark().witness();
        needsWitness = known == null || known.at().epoch() != marked.epoch();
        boundary = from;
        offset = from.offset();
    }

    void accept(Event event) {
        EventHeaderV4 header = event.getHeader();
        if (header.getEventType() == EventType.HEARTBEAT) {
            stream.idle();
            return;
        }
        if (header.getEventType() == EventType.ROTATE) {
            if (inTransaction) {
                // MariaDB leaves such a beginning in the old file, and rolls it back.
                incomplete(List.copyOf(stream.touched()), "the server crashed while it logged a transaction");
                branch = null;
                inTransaction = false;
            }
            RotateEventData next = event.getData();
            offset = next.getBinlogPosition();
            reachBoundary(Binlog.Place.number(next.getBinlogFilename()));
            return;
        }
        // An event with position zero is not in the file, or on MariaDB 11.4 is inside a transaction. Only 32 bits of
        // the position are sent, so they can wrap.
        if (header.getNextPosition() != 0) {
            offset += (header.getNextPosition() - offset) & 0xFFFF_FFFFL;
            see(offset - header.getEventLength(), header);
        } else if (header.getEventType() == EventType.FORMAT_DESCRIPTION && needsWitness) {
            // The server repeats the file's first event for a reader that starts further on.
            see(Binlog.FIRST_OFFSET, header);
        }
        read(event);
        if (!inTransaction) {
            reachBoundary(boundary.file());
        }
    }

    private void see(long start, EventHeaderV4 header) {
        if (start >= Binlog.FIRST_OFFSET && start <= Binlog.LAST_START) {
            last = new Witness(new Position(boundary.epoch(), boundary.file(), start, 0), header.getTimestamp());
        }
    }

    private void reachBoundary(long file) {
        boundary = new Position(boundary.epoch(), file, offset, 0);
        gtids.end();
        rows.endTransaction();
        cascades.endTransaction();
        if (!marked.isAfter(boundary)) {
            stream.remember(gtids::text);
            if (last != null) {
                stream.witness(last);
            }
            stream.end(boundary, prepared.values().stream().map(XaBranch::start).reduce(boundary, Position::min));
        }
    }

    /** In epoch milliseconds. The header has only the second in which the transaction's last statement began. */
    private static long commitTime(Event start) {
        Object data = start.getData();
        long micros = data instanceof GtidEventData plain
                ? plain.getImmediateCommitTimestamp()
                : data instanceof GtidTaggedEventData tagged ? tagged.getImmediateCommitTimestamp() : 0;
        return micros > 0 ? micros / 1000 : start.getHeader().getTimestamp();
    }

    private void read(Event event) {
        switch (event.getHeader().getEventType()) {
            case GTID, GTID_TAGGED, ANONYMOUS_GTID -> begin(event);
            case MARIADB_GTID -> {
                begin(event);
                MariaDbGroup.Kind kind = event.<MariaDbGroup>getData().kind();
                explicit = kind == MariaDbGroup.Kind.TRANSACTION;
                takesEffect = kind != MariaDbGroup.Kind.NO_EFFECT;
                if (kind == MariaDbGroup.Kind.XA_BRANCH) {
                    startBranch();
                }
            }
            case TRANSACTION_PAYLOAD -> CompressedTransactions.unpack(event, this::read);
            case QUERY, EXECUTE_LOAD_QUERY -> statement(event);
            case XID -> inTransaction = false;
            case XA_PREPARE -> {
                XaBranch ended = requireNonNull(branch);
                branch = null;
                inTransaction = false;
                if (event.<XAPrepareEventData>getData().isOnePhase()) {
                    ended.events.forEach(this::process);
                } else {
                    prepared.put(ended.id, ended);
                }
            }
            case INCIDENT -> {
                incomplete(
                        stream.published(),
                        "the server logged that it could not log some changes, or wrote an event of an unknown kind");
                inTransaction = false;
            }
            default -> process(event);
        }
    }

    private void begin(Event gtid) {
        inTransaction = true;
        explicit = false;
        gtids.begin(gtid);
        if (isNew()) {
            stream.begin(commitTime(gtid));
        }
        if (gtids.followsAGap()) {
            incomplete(
                    stream.published(),
                    "the source is another server now, whose log starts after the last transaction that was read");
        }
    }

    /** The branch gets its id from XA END, since MariaDB logs no XA START. */
    private void startBranch() {
        explicit = true;
        branch = new XaBranch("", boundary, new ArrayList<>());
    }

    private void statement(Event event) {
        String sql = statements.read(event).sql();
        if (sql.equals("BEGIN")) {
            explicit = true;
        } else if (sql.equals("COMMIT")) {
            inTransaction = false;
        } else if (sql.startsWith("ROLLBACK")) {
            // A rollback is logged only if the transaction also wrote to a table that cannot roll back.
            incomplete(branch == null ? stream.touched() : stream.published(), "rows were logged and then rolled back");
            inTransaction = sql.startsWith("ROLLBACK TO");
        } else if (sql.startsWith("XA START ")) {
            startBranch();
        } else if (sql.startsWith("XA END ")) {
            XaBranch open = requireNonNull(branch);
            branch = new XaBranch(sql.substring("XA END ".length()), open.start, open.events);
        } else if (sql.startsWith("XA COMMIT ")) {
            XaBranch committed = prepared.remove(sql.substring("XA COMMIT ".length()));
            if (committed != null) {
                committed.events.forEach(this::process);
            } else {
                incomplete(
                        stream.published(), "an XA transaction that was prepared before capture began has committed");
            }
            inTransaction = false;
        } else if (sql.startsWith("XA ROLLBACK ")) {
            prepared.remove(sql.substring("XA ROLLBACK ".length()));
            inTransaction = false;
        } else {
            if (takesEffect) {
                process(event);
            }
            inTransaction = explicit;
        }
    }

    private void process(Event event) {
        if (branch != null) {
            branch.events.add(event);
        } else if (isNew()) {
            switch (event.getHeader().getEventType()) {
                case QUERY, EXECUTE_LOAD_QUERY -> {
                    LoggedStatement statement = statements.read(event);
                    statements.apply(statement);
                    cascades.statement(statement.sql());
                }
                case TABLE_MAP -> {
                    rows.map(event.getData(), statements::resolve);
                    cascades.map(event.getData());
                }
                default -> {
                    rows.publish(event);
                    cascades.rows(event);
                }
            }
        }
    }

    private void incomplete(Collection<TableName> tables, String why) {
        if (isNew()) {
            tables.forEach(table -> stream.incomplete(table, why));
        }
    }

    private boolean isNew() {
        return !marked.isAfter(boundary) && !gtids.isRepeated();
    }
}
