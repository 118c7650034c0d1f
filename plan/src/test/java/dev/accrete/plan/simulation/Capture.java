package dev.accrete.plan.simulation;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Publishes the source's log to the table's topic and to the journal, some way behind the source. */
final class Capture {
    final List<RowChange> topic = new ArrayList<>();
    /** The offset of the first event that retention has left in the topic. */
    int retainedFrom;

    Journal journal = Journal.EMPTY;

    private final List<Position> cascades = new ArrayList<>();
    private final Source source;
    private final TableName table;

    Capture(Source source, TableName table) {
        this.source = source;
        this.table = table;
    }

    Journal.TableLog log() {
        return journal.table(table);
    }

    long serial() {
        return journal.mark() == null ? 0 : journal.mark().serial();
    }

    /** Publishes up to this many transactions, and a mark. The first call starts to follow the table as it is now. */
    void publish(CaptureSettings settings, int transactions) {
        Position at = journal.mark() == null ? source.end() : journal.mark().position();
        Shape shape = source.at(at).shape();
        SchemaEvent latest = log().latest().orElse(null);
        if (latest == null) {
            announce(new Change(null, shape, List.of()), "(onboarded)", at, at, settings);
        } else if (!latest.layout()
                .equals(settings.layout(shape, latest.layout().inherited(), ""))) {
            announce(new Change(shape, shape, List.of()), "(capture has new settings)", at, at, settings);
        }
        for (Source.Transaction transaction :
                source.between(at, source.end()).stream().limit(transactions).toList()) {
            transaction.changes().forEach(this::send);
            if (source.isCascade(transaction)) {
                cascades.removeIf(
                        place -> place.isAfter(log().latest().orElseThrow().start()));
                cascades.add(transaction.start().atRow(1));
                journal = journal.with(
                        List.of(new JournalEntry.Tail(table, log().tail().partitions(), List.copyOf(cascades))));
            }
            at = transaction.end();
            if (transaction.ddl() != null) {
                announce(transaction.ddl().change(), transaction.ddl().text(), transaction.start(), at, settings);
            }
        }
        journal = journal.with(List.of(new JournalEntry.Mark(serial() + 1, at, at, "server", at.offset())));
    }

    private void announce(Change change, String statement, Position start, Position end, CaptureSettings settings) {
        Map<String, String> inherited = log().latest()
                .map(last -> last.layout().inheritedAfter(change, change.before(), change.after()))
                .orElse(Map.of());
        journal = journal.with(List.of(new SchemaEvent(
                table,
                log().nextNumber(),
                start,
                end,
                start.offset(),
                start.offset(),
                statement,
                change,
                settings.layout(change.after(), inherited, ""))));
    }

    private void send(RowChange change) {
        Layout layout = log().latest().orElseThrow().layout();
        Map<String, Object> before =
                change.before() == null || source.dialect.logsOldRows() ? change.before() : Map.of();
        topic.add(new RowChange(change.position(), change.key(), before, change.after(), layout.fingerprint())
                .editing(row -> row.keySet().removeAll(layout.treatments().keySet())));
        journal = journal.with(List.of(new JournalEntry.Tail(
                table,
                Map.of(0, new JournalEntry.Tail.Last(change.position(), topic.size() - 1)),
                List.copyOf(cascades))));
    }
}
