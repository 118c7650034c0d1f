package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableCache;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The facts of the table shop.orders, which a test changes as its source, a person or a fault would. */
public final class Scenario {
    public static final TableId ORDERS = new TableId("main", new TableName("shop", "orders"));
    public static final Instant START = Instant.parse("2027-01-14T09:00:00Z");

    private static final int MOST_STEPS = 100;

    Instant now = START;
    Settings settings;
    ProjectTable git;
    String maskKeyId = "first-key";
    Journal journal = Journal.EMPTY;
    Requests requests = new Requests(0, null, 0, true, false, null);
    Activity reported = Activity.PENDING;
    TableCache cache = TableCache.EMPTY;
    final ImaginedEngines engines = new ImaginedEngines(this);

    private Shape shape = Shape.of(
            Stream.of("id bigint!", "n smallint", "amount bigint", "note text")
                    .map(Ddl::column)
                    .toList(),
            List.of("id"));

    /** A table that is in git, and nowhere else yet. */
    Scenario(Dialect dialect) {
        configure("");
        git = new ProjectTable(
                new TableConfig(ORDERS, "shop.orders", dialect, Sink.NONE, Sensitive.NONE),
                Contract.first(dialect, ORDERS.name(), shape),
                settings.topics());
    }

    /** A MySQL table that is bootstrapped and at rest. */
    public static Scenario current() {
        return current(Dialect.MYSQL);
    }

    static Scenario current(Dialect dialect) {
        return new Scenario(dialect).attach().settle();
    }

    // The source and capture.

    Scenario attach() {
        moveMark();
        return event("(attached)", new Change(null, shape, List.of()), mark(), now);
    }

    /** A transaction with a row of this table. */
    public Scenario write() {
        JournalEntry.Tail.Last last = new JournalEntry.Tail.Last(mark().atRow(1), mark().offset());
        journal = journal.with(List.of(new JournalEntry.Tail(ORDERS.name(), Map.of(0, last), tail().cascades())));
        return moveMark();
    }

    /** A transaction on a parent, which may have changed this table's rows. */
    Scenario cascade() {
        List<Position> all = new ArrayList<>(facts().cascades());
        all.add(mark().atRow(1));
        journal = journal.with(List.of(new JournalEntry.Tail(ORDERS.name(), tail().partitions(), all)));
        return moveMark();
    }

    private JournalEntry.Tail tail() {
        return journal.table(ORDERS.name()).tail();
    }

    /** A transaction on some other table. */
    public Scenario moveMark() {
        now = now.plusSeconds(1);
        return markAt(Position.of(1, mark().offset() + 10));
    }

    Scenario markAt(Position position) {
        long serial = journal.mark() == null ? 1 : journal.mark().serial() + 1;
        journal =
                journal.with(List.of(new JournalEntry.Mark(serial, position, position, "server", now.toEpochMilli())));
        return this;
    }

    Scenario alter(Ddl ddl) {
        Position start = mark();
        Instant started = Instant.ofEpochMilli(journal.mark().time());
        Shape before = shape;
        shape = ddl.reshape().apply(before);
        return moveMark().event(ddl.statement(), new Change(before, shape, ddl.effects()), start, started);
    }

    /** A schema event that changes nothing in the lake. */
    public Scenario addIndex() {
        return alter(Ddl.ADD_INDEX);
    }

    /** Capture starts to publish the rows as git says now. */
    Scenario recapture() {
        return event("(new settings)", new Change(shape, shape, List.of()), mark(), now);
    }

    private Scenario event(String statement, Change change, Position start, Instant started) {
        Map<String, String> inherited = shape == null || change.before() == null
                ? Map.of()
                : lastEvent().layout().inheritedAfter(change, change.before(), shape);
        Layout layout = shape == null ? Layout.UNKNOWN : git.capture().layout(shape, inherited, maskKeyId);
        long number = journal.table(ORDERS.name()).nextNumber();
        journal = journal.with(List.of(new SchemaEvent(
                ORDERS.name(),
                number,
                start,
                mark(),
                started.toEpochMilli(),
                now.toEpochMilli(),
                statement,
                change,
                layout)));
        return this;
    }

    Position mark() {
        return journal.mark() == null ? Position.START : journal.mark().position();
    }

    SchemaEvent lastEvent() {
        return journal.table(ORDERS.name()).latest().orElseThrow();
    }

    public Journal journal() {
        return journal;
    }

    // A person, and the clock.

    /** Gives accrete.yaml these lines. */
    public Scenario configure(String yaml) {
        settings = YamlReader.read(
                "accrete.yaml", "sources: {main: {url: 'mysql://accrete@localhost'}}\n" + yaml, Settings.class);
        return this;
    }

    /** Replaces sink.yaml. */
    public Scenario sink(String yaml) {
        git = git.with(yaml.isEmpty() ? Sink.NONE : YamlReader.read("sink.yaml", yaml, Sink.class));
        return this;
    }

    Scenario approve(Rule rule, String column) {
        return approving(rule, column, false);
    }

    Scenario approveAlways(Rule rule) {
        return approving(rule, null, true);
    }

    private Scenario approving(Rule rule, String column, boolean always) {
        later(Duration.ofSeconds(1));
        git = git.with(git.config()
                .sink()
                .approving(new Approval(rule, column, always, "it was meant", "Ada", now.toString(), false)));
        return this;
    }

    Scenario reonboard() {
        later(Duration.ofSeconds(1));
        git = git.with(git.config().sink().requesting(new Reonboarding("it is mended", "Grace", now.toString())));
        return this;
    }

    Scenario later(Duration passed) {
        now = now.plus(passed);
        return this;
    }

    /** The controller forgets all that it only remembered. */
    Scenario forget() {
        cache = TableCache.EMPTY;
        return this;
    }

    // The planner.

    public TableFacts facts() {
        return new TableFacts(
                now,
                settings,
                git,
                maskKeyId,
                journal.mark() == null ? JournalEntry.Mark.NONE : journal.mark(),
                journal.table(ORDERS.name()),
                engines.lake(),
                engines.deployment,
                requests,
                reported,
                cache);
    }

    public Plan plan() {
        return Planner.plan(facts());
    }

    /** Plans one action, and gives the facts its effect. */
    Action step() {
        Plan plan = plan();
        reported = plan.status(facts());
        cache = cache.noticing(facts().unaudited(), now).after(plan.action(), engines.perform(plan.action()));
        return plan.action();
    }

    /** Takes steps until the table rests, and names them. Those of the audit trail are left out. */
    List<String> steps() {
        return stepsBefore(Action.Rest.class);
    }

    Scenario settle() {
        steps();
        step();
        return this;
    }

    /** Takes steps until an action of this kind is planned, and returns it undone. */
    <A extends Action> A upTo(Class<A> kind) {
        stepsBefore(kind);
        return kind.cast(plan().action());
    }

    private List<String> stepsBefore(Class<? extends Action> kind) {
        List<String> names = new ArrayList<>();
        for (int taken = 0; !kind.isInstance(plan().action()); taken++) {
            Action action = step();
            if (action instanceof Action.Rest || taken > MOST_STEPS) {
                throw new AssertionError("no " + kind.getSimpleName() + " after " + names + ", but " + reported);
            }
            if (!(action instanceof Action.RecordAudit)) {
                names.add(action.getClass().getSimpleName());
            }
        }
        return names;
    }

    /** The table is current, and its base table is what onboarding the source's table now would give. */
    void assertSettlesCurrent() {
        settle();
        assertThat(reported.state()).as("%s", reported).isEqualTo(State.CURRENT);
        assertThat(engines.hold).isNull();
        assertThat(facts().pending()).isEmpty();
        Contract fresh = Contract.first(git.config().dialect(), ORDERS.name(), shape);
        assertThat(engines.applied.definition())
                .isEqualTo(new ProjectTable(git.config(), fresh, settings.topics()).base());
        assertThat(engines.applied.contract()).isEqualTo(git.contract());
    }

    /** The status and the base table both show a hold, under this rule alone. */
    void assertSettlesHeld(Rule rule) {
        settle();
        assertThat(reported.state()).as("%s", reported).isEqualTo(State.HELD);
        assertThat(reported.findings()).extracting(Finding::rule).containsOnly(rule);
        assertThat(engines.hold.findings()).isEqualTo(reported.findings());
    }
}
