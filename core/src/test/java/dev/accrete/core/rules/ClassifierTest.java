package dev.accrete.core.rules;

import static dev.accrete.core.Samples.config;
import static dev.accrete.core.Samples.shape;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.Samples;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifierTest {
    private static final Shape TABLE = shape("id int!", "a int", "b varchar(200)!");

    private static List<String> rules(TableConfig config, Shape after, Effect... effects) {
        return Classifier.classify(config, new Change(TABLE, after, List.of(effects))).stream()
                .map(finding -> finding.rule() + (finding.column() == null ? "" : " " + finding.column()))
                .toList();
    }

    private static List<String> rules(Shape after, Effect... effects) {
        return rules(config(""), after, effects);
    }

    @Test
    void safeChangesApply() {
        assertThat(rules(TABLE)).isEmpty();
        assertThat(rules(shape("c int", "id int!", "a int", "b varchar(200)!"))).containsExactly("add-column c");
        assertThat(rules(shape("id bigint!", "a int", "b varchar(200)")))
                .containsExactly("widen-type id", "relax-null b");
        assertThat(rules(shape("id int!", "b varchar(200)!", "a int"))).containsExactly("move-column");
    }

    @Test
    void aColumnWithValuesInOldRowsNeedsABackfill() {
        Shape nullable = shape("id int!", "a int", "b varchar(200)!", "c int");
        assertThat(rules(nullable, new Effect(Kind.COLUMN_FILLED, "c", ""))).containsExactly("add-filled-column c");
        assertThat(rules(shape("id int!", "a int", "b varchar(200)!", "c int!")))
                .containsExactly("add-filled-column c");
        assertThat(rules(nullable, Effect.onTable(Kind.TABLE_SWAPPED, "x")))
                .containsExactly("swap-table", "add-filled-column c");
    }

    @Test
    void changesThatShapesDoNotShowAreNamedByTheirEffects() {
        assertThat(rules(TABLE, new Effect(Kind.COLUMN_DROPPED, "a", ""))).containsExactly("replace-column a");
        assertThat(rules(TABLE, new Effect(Kind.VALUES_CHANGED, "a", "computed again")))
                .containsExactly("change-type a");
        assertThat(rules(
                        shape("id int!", "b int", "a varchar(200)!"),
                        new Effect(Kind.COLUMN_RENAMED, "a", "b"),
                        new Effect(Kind.COLUMN_RENAMED, "b", "a")))
                .containsExactly("rename-column a", "rename-column b");
        assertThat(rules(
                        shape("id int!", "b int"),
                        new Effect(Kind.COLUMN_DROPPED, "b", ""),
                        new Effect(Kind.COLUMN_RENAMED, "a", "b")))
                .containsExactly("rename-column a", "drop-column b");
    }

    @ParameterizedTest
    @CsvSource({
        "TABLE_EMPTIED, remove-rows, HOLD", "ROWS_REMOVED, remove-rows, HOLD", "TABLE_DROPPED, drop-table, HOLD",
        "TABLE_RENAMED, rename-table, HOLD", "LOG_INCOMPLETE, incomplete-log, HOLD", "UNKNOWN, unknown-change, HOLD",
        "TABLE_SWAPPED, swap-table, PROVE", "TABLE_REWRITTEN, rewrite-values, PROVE"
    })
    void effectsOnTheWholeTable(Kind kind, String rule, Verdict verdict) {
        assertThat(rules(TABLE, Effect.onTable(kind, "it"))).containsExactly(rule);
        assertThat(Rule.parse(rule).verdict()).isEqualTo(verdict);
    }

    @Test
    void aStatementGetsTheWorstVerdictOfItsParts() {
        Function<Shape, Verdict> verdict =
                after -> Verdict.of(Classifier.classify(config(""), new Change(TABLE, after, List.of())));
        assertThat(verdict.apply(shape("id int!", "a int!", "b varchar(200)!", "c int")))
                .isEqualTo(Verdict.PROVE);
        assertThat(verdict.apply(shape("id int!", "b varchar(200)!", "c int"))).isEqualTo(Verdict.HOLD);
        assertThat(verdict.apply(null)).isEqualTo(Verdict.HOLD);
    }

    @Test
    void aNewKeyHoldsUnlessSinkNamesOneAndTheOldStillHolds() {
        Shape wider = Shape.of(TABLE.columns(), List.of("id", "b"));
        Shape both = new Shape(
                TABLE.columns(),
                List.of(new Shape.UniqueKey(Shape.PRIMARY, List.of("b")), new Shape.UniqueKey("u", List.of("id"))),
                List.of(),
                "");
        assertThat(rules(wider)).containsExactly("change-primary-key");
        assertThat(rules(config("key: [id]"), wider)).containsExactly("change-primary-key");
        assertThat(rules(config("key: [id]"), both)).isEmpty();
    }

    @Test
    void nothingThatHappensToAnExcludedColumnMatters() {
        TableConfig excluding = config("columns: {A: {exclude: true}}");
        assertThat(rules(excluding, shape("id int!", "a tinyint!", "b varchar(200)!")))
                .isEmpty();
        assertThat(rules(excluding, shape("id int!", "b varchar(200)!"))).isEmpty();
        assertThat(rules(
                        excluding,
                        shape("id int!", "z int", "b varchar(200)!"),
                        new Effect(Kind.COLUMN_RENAMED, "a", "z")))
                .isEmpty();
    }

    @Test
    void whatIsRefusedAtOnboardingHoldsLater() {
        assertThat(rules(shape("id int!", "a int", "b varchar(200)!", "_pos int")))
                .contains("reserved-name _pos");
        assertThat(rules(Shape.of(TABLE.columns(), List.of()))).contains("no-key");
        Shape cascading = new Shape(TABLE.columns(), TABLE.uniqueKeys(), List.of("fk"), "");
        assertThat(rules(cascading)).isEmpty();
        Shape shards = Shards.join(Dialect.MYSQL.types(), Map.of("a", cascading));
        assertThat(rules(shards)).contains("foreign-key-cascade");
        assertThat(rules(config("approvals: [{rule: foreign-key-cascade, reason: known}]"), shards))
                .doesNotContain("foreign-key-cascade");
        TableConfig careful = new TableConfig(
                Samples.ORDERS, "shop.orders", Dialect.MYSQL, Sink.NONE, new Sensitive(List.of("*SSN*"), null));
        assertThat(rules(careful, shape("id int!", "a int", "b varchar(200)!", "my_ssn int")))
                .contains("sensitive-column my_ssn");
    }

    @Test
    void aFindingSaysWhatHappensAndWhatToType() {
        Change change =
                new Change(shape("id int!", "it's varchar(200)"), shape("id int!", "it's varchar(50)"), List.of());
        assertThat(Classifier.classify(config(""), change).get(0)).hasToString("""
                error[narrow-type] shop.orders.it's: VARCHAR(200) to VARCHAR(50) can cut or round stored values
                  help: accept the change, which rebuilds the table if a value or the Iceberg type is different:
                        accrete approve shop.orders narrow-type 'it'\\''s'\
                """);
    }

    @Test
    void anApprovalServesOnceUnlessItIsForAlways() {
        List<Finding> drop =
                Classifier.classify(config(""), new Change(TABLE, shape("id int!", "b varchar(200)!"), List.of()));
        Approvals once = Approvals.of(
                config("approvals: [{rule: drop-column, column: A, reason: r}]").sink(), List.of());
        assertThat(once.unapproved(drop)).isEmpty();
        assertThat(once.spend(drop).unapproved(drop)).isEqualTo(drop);
        Approvals always = Approvals.of(
                config("approvals: [{rule: drop-column, always: true, reason: r}]")
                        .sink(),
                List.of());
        assertThat(always.unapproved(drop)).isEmpty();
        assertThat(always.spend(drop).unapproved(drop)).isEmpty();
        assertThat(Approvals.of(
                                config("approvals: [{rule: drop-column, column: b, reason: r}]")
                                        .sink(),
                                List.of())
                        .unapproved(drop))
                .isEqualTo(drop);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            columns: {a: {rename: z}}                  |
            columns: {a: {type: long}}                 |
            buckets: 2                                 |
            columns: {a: {exclude: true}}              | drop-column
            columns: {a: {convert: string}}            | change-type
            columns: {a: {mask: null}}                 | change-type
            columns: {b: {mask: hash}}                 | change-type
            key: [b]                                   | change-primary-key
            """)
    void anEditToSinkIsJudgedByWhatItDoesToStoredValues(String sink, String rule) {
        List<Finding> findings = SinkEdits.between(
                config(sink),
                Contract.first(Dialect.MYSQL, Samples.ORDERS.name(), TABLE),
                Samples.generate("", TABLE).base(),
                Samples.generate(sink, TABLE).base(),
                Map.of());
        assertThat(findings)
                .extracting(finding -> finding.rule().toString())
                .isEqualTo(Stream.ofNullable(rule).toList());
    }

    @Test
    void aColumnThatLeavesItsExclusionBehindAtARenameHasValuesToRead() {
        List<Finding> findings = SinkEdits.between(
                config(""),
                Contract.first(Dialect.MYSQL, Samples.ORDERS.name(), TABLE),
                Samples.generate("columns: {a: {exclude: true}}", TABLE).base(),
                Samples.generate("", shape("id int!", "z int", "b varchar(200)!"))
                        .base(),
                Map.of("a", "z"));
        assertThat(findings)
                .extracting(finding -> finding.rule() + " " + finding.column())
                .containsExactly("add-filled-column z");
    }
}
