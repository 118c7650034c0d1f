package dev.accrete.core.rules;

import static dev.accrete.core.Samples.config;
import static dev.accrete.core.Samples.shape;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.Samples;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShardsTest {
    private static final Shape OLD = shape("id int!", "note varchar(20)");

    private static SchemaEvent narrowing(int number, String shard, int length, Duration later) {
        Change own = new Change(OLD, shape("id int!", "note varchar(" + length + ")"), List.of());
        Shape whole = Shards.join(Dialect.MYSQL.types(), Map.of("a", OLD));
        return new SchemaEvent(
                Samples.ORDERS.name(),
                number,
                Position.START,
                Position.START,
                0,
                later.toMillis(),
                "",
                new Change(whole, whole, List.of(), new Change.Part(shard, own)),
                Layout.UNKNOWN);
    }

    @Test
    void theShapeHoldsEveryShardsRows() {
        Shape joined = Shards.join(
                Dialect.MYSQL.types(),
                Map.of(
                        "a",
                        shape("id bigint!", "tier int!", "note varchar(5)"),
                        "b",
                        OLD,
                        "c",
                        shape("id int!", "note text", "last int")));
        assertThat(joined.columns())
                .extracting(column -> column.name() + " " + column.type() + (column.nullable() ? "" : "!"))
                .containsExactly("id bigint!", "tier int", "note text", "last int", "_accrete_shard shard!");
        assertThat(joined.key()).containsExactly("id", "_accrete_shard");
        assertThat(Refusals.of(config(""), joined)).isEmpty();
    }

    @Test
    void shardsThatDisagreeAreNamed() {
        assertThat(Refusals.of(
                        config(""),
                        Shards.join(
                                Dialect.MYSQL.types(), Map.of("a", OLD, "b", shape("id int!", "note int"), "c", OLD))))
                .singleElement()
                .satisfies(finding -> assertThat(finding.headline())
                        .contains("error[change-type] shop.orders.note", "varchar(20) on a, c; int on b"));
    }

    @Test
    void anApprovalCoversTheSameChangeOnceOnEachOtherShard() {
        TableConfig config = config("approvals: [{rule: narrow-type, column: note, reason: known, used: true}]");
        List<SchemaEvent> journal = List.of(
                narrowing(1, "a", 10, Duration.ZERO),
                narrowing(2, "b", 10, Duration.ofHours(5)),
                narrowing(3, "c", 5, Duration.ofHours(6)),
                narrowing(4, "b", 10, Duration.ofHours(7)),
                narrowing(5, "d", 10, Duration.ofDays(9)));
        assertThat(journal)
                .filteredOn(event -> !ShardApprovals.approvedElsewhere(
                                config, event, Classifier.classify(config, event.change()), journal)
                        .isEmpty())
                .extracting(SchemaEvent::number)
                .containsExactly(2L);
    }
}
