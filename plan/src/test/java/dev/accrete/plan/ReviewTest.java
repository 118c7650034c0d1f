package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Dialect;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.facts.State;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReviewTest {
    private final Scenario table = Scenario.current().configure("rollout: review");

    @Test
    void aChangeIsTriedAndProposedOnceAndNeverCommitted() {
        assertThat(table.alter(Ddl.add("tier bigint")).write().steps()).containsExactly("Trial", "Propose", "Merge");
        assertThat(table.plan().state()).isEqualTo(State.IN_REVIEW);
        assertThat(table.plan().reason()).isEqualTo("waiting for the branch accrete/main/shop/orders to be merged");
        assertThat(table.plan().settled()).isTrue();
    }

    @Test
    void theProposalHasTheStatementTheVerdictAndWhatWillHappen() {
        Action.Propose propose = table.alter(Ddl.add("tier bigint")).upTo(Action.Propose.class);
        assertThat(propose.title()).isEqualTo("Evolve shop.orders: add-column tier");
        assertThat(propose.description()).contains("    ADD tier bigint\n", "Verdict: apply", "What happens: ");
    }

    @Test
    void theKnownColumnsGoOnMergingWhileTheWatermarkStaysBeforeTheChange() {
        Position ahead = table.alter(Ddl.add("tier bigint")).write().settle().mark();
        assertThat(table.write().plan().action())
                .isEqualTo(new Action.Merge(
                        new LogRange(table.git, ahead, table.mark()),
                        new Watermark(table.lastEvent().start(), 1, table.now.toEpochMilli(), table.mark())));
    }

    @Test
    void whatWasMergedDuringTheReviewIsMergedAgainWithTheNewCode() {
        table.alter(Ddl.add("tier bigint")).write().settle();
        mergePullRequest();
        assertThat(table.upTo(Action.Merge.class))
                .isEqualTo(new Action.Merge(
                        new LogRange(table.engines.proposed, table.lastEvent().start(), table.mark()),
                        table.facts().endOfLog()));
        table.assertSettlesCurrent();
    }

    @Test
    void aFurtherChangeIsAFurtherProposal() {
        table.alter(Ddl.add("tier bigint")).settle();
        assertThat(table.alter(Ddl.add("region text")).steps()).startsWith("Trial", "Propose");
        assertThat(table.engines.proposed.contract().shape().names()).endsWith("tier", "region");
    }

    @Test
    void aWideningOfAnIcebergTypeStopsTheMergeUntilItIsReviewed() {
        table.write().alter(Ddl.modify("n bigint")).write().settle();
        assertThat(table.reported.state()).isEqualTo(State.IN_REVIEW);
        assertThat(table.engines.watermark.reached())
                .isEqualTo(table.lastEvent().start());
        assertThat(table.write().steps()).isEmpty();
        mergePullRequest().assertSettlesCurrent();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES"})
    void aFilledColumnIsReadOnlyAfterItsReviewAndStopsNoMerge(Dialect dialect) {
        Scenario filled = Scenario.current(dialect).configure("rollout: review");
        assertThat(filled.alter(Ddl.addWithDefault("tier bigint")).write().steps())
                .containsExactly("Trial", "Propose", "Merge");
        filled.git = filled.engines.proposed;
        Action.Publish publish = filled.upTo(Action.Publish.class);
        assertThat(publish.mode()).isEqualTo(Action.Publish.Mode.FILL);
        assertThat(publish.watermark()).isEqualTo(filled.facts().endOfLog());
        filled.assertSettlesCurrent();
    }

    @Test
    void anUnsafeChangeBehindAReviewHoldsTheTable() {
        table.alter(Ddl.add("tier bigint")).write().alter(Ddl.TRUNCATE).write().assertSettlesHeld(Rule.REMOVE_ROWS);
        assertThat(table.engines.watermark.reached())
                .isEqualTo(table.lastEvent().start());
    }

    static Stream<Arguments> decisions() {
        return Stream.of(
                arguments(Ddl.drop("note"), Rule.DROP_COLUMN),
                arguments(Ddl.modify("amount smallint"), Rule.NARROW_TYPE));
    }

    @ParameterizedTest
    @MethodSource("decisions")
    void aContractThatFollowsFromADecisionIsProposedToo(Ddl ddl, Rule rule) {
        table.alter(ddl).write().settle().approve(rule, null);
        assertThat(table.steps()).endsWith("Propose", "ReleaseHold").doesNotContain("Evolve", "BeginRead", "Merge");
        assertThat(table.plan().state()).isEqualTo(State.IN_REVIEW);
        mergePullRequest().assertSettlesCurrent();
    }

    private Scenario mergePullRequest() {
        table.git = table.engines.proposed;
        return table;
    }

    @Test
    void aReviewOfTheFirstOfTwoChangesMovesTheWatermarkUpToTheSecond() {
        ProjectTable first = table.alter(Ddl.add("tier bigint")).write().settle().engines.proposed;
        table.alter(Ddl.add("region text")).write().settle().git = first;
        assertThat(table.settle().reported.state()).isEqualTo(State.IN_REVIEW);
        assertThat(table.engines.applied.definition()).isEqualTo(first.base());
        assertThat(table.engines.watermark.standsBefore(table.lastEvent())).isTrue();
        assertThat(table.engines.watermark.ahead()).isEqualTo(table.mark());
    }
}
