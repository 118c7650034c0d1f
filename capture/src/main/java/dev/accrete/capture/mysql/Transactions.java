package dev.accrete.capture.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.XAPrepareEventData;
import dev.accrete.capture.Feed;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.Binlog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the transactions in a run of binlog events. An XA transaction's rows wait for its commit, and count there. */
final class Transactions {
    private final Feed stream;
    private final Statements statements;
    private final RowEvents rows;
    private final Gtids gtids;
    private final Map<String, Branch> prepared = new HashMap<>();

    /** Up to here all is published, and is read again only to find the XA transactions that are undecided. */
    private final Position marked;

    private Position boundary;
    private long offset;
    private boolean open;
    private boolean explicit;
    private @Nullable Branch branch;

    private record Branch(String id, Position start, List<Event> events) {}

    Transactions(Feed stream, Statements statements, RowEvents rows, Gtids gtids, Position from, Position marked) {
        this.gtids = gtids;
        this.stream = stream;
        this.statements = statements;
        this.rows = rows;
        this.marked = marked;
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
            RotateEventData next = event.getData();
            offset = next.getBinlogPosition();
            reach(Binlog.Place.number(next.getBinlogFilename()));
            return;
        }
        // Zero marks an event that the server made up for this connection. The header's 32 bits can wrap.
        if (header.getNextPosition() != 0) {
            offset += (header.getNextPosition() - offset) & 0xFFFF_FFFFL;
        }
        read(event);
        if (!open) {
            reach(boundary.file());
        }
    }

    private void reach(long file) {
        boundary = new Position(boundary.epoch(), file, offset, 0);
        gtids.end();
        if (!marked.isAfter(boundary)) {
            stream.remember(gtids::text);
            stream.end(boundary, prepared.values().stream().map(Branch::start).reduce(boundary, Position::min));
        }
    }

    private void read(Event event) {
        switch (event.getHeader().getEventType()) {
            case GTID, GTID_TAGGED, ANONYMOUS_GTID -> {
                open = true;
                explicit = false;
                gtids.begin(event);
                if (isNew()) {
                    stream.begin(event.getHeader().getTimestamp());
                }
            }
            case TRANSACTION_PAYLOAD -> UndecodedEvents.unpack(event, this::read);
            case QUERY, EXECUTE_LOAD_QUERY -> statement(event);
            case XID -> open = false;
            case XA_PREPARE -> {
                Branch ended = requireNonNull(branch);
                branch = null;
                open = false;
                if (event.<XAPrepareEventData>getData().isOnePhase()) {
                    ended.events.forEach(this::content);
                } else {
                    prepared.put(ended.id, ended);
                }
            }
            case INCIDENT -> {
                incomplete(stream.published(), "the server logged that it could not log some changes");
                open = false;
            }
            default -> content(event);
        }
    }

    private void statement(Event event) {
        String sql = statements.read(event).sql();
        if (sql.equals("BEGIN")) {
            explicit = true;
        } else if (sql.equals("COMMIT")) {
            open = false;
        } else if (sql.startsWith("ROLLBACK")) {
            // Logged only if the transaction also wrote to a table that cannot roll back.
            incomplete(branch == null ? stream.touched() : stream.published(), "rows were logged and then rolled back");
            open = sql.startsWith("ROLLBACK TO");
        } else if (sql.startsWith("XA START ")) {
            explicit = true;
            branch = new Branch(sql.substring("XA START ".length()), boundary, new ArrayList<>());
        } else if (sql.startsWith("XA COMMIT ")) {
            Branch committed = prepared.remove(sql.substring("XA COMMIT ".length()));
            if (committed != null) {
                committed.events.forEach(this::content);
            } else {
                incomplete(
                        stream.published(), "an XA transaction that was prepared before capture began has committed");
            }
            open = false;
        } else if (sql.startsWith("XA ROLLBACK ")) {
            prepared.remove(sql.substring("XA ROLLBACK ".length()));
            open = false;
        } else if (!sql.startsWith("XA END ")) {
            content(event);
            open = explicit;
        }
    }

    private void content(Event event) {
        if (branch != null) {
            branch.events.add(event);
        } else if (isNew()) {
            switch (event.getHeader().getEventType()) {
                case QUERY, EXECUTE_LOAD_QUERY -> statements.apply(event);
                case TABLE_MAP -> rows.map(event.getData(), statements::resolve);
                default -> rows.publish(event);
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
