package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.TableCache;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConstantTest {
    private static final Ddl ADD_TIER = Ddl.addWithConstant("tier bigint!");

    private final Scenario table = Scenario.current();

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES"})
    void aConstantIsSampledAndTheSourceIsNotRead(Dialect dialect) {
        Scenario table = Scenario.current(dialect).write().alter(ADD_TIER).write();
        assertThat(table.steps())
                .containsExactly("Merge", "Trial", "Sample", "AwaitReadEnd", "Commit", "Fill", "Deploy", "Merge");
        table.assertSettlesCurrent();
    }

    @Test
    void theSampleIsHeldAgainstEveryEventUntilAfterItWasRead() {
        Action.Sample sample = table.alter(ADD_TIER).write().upTo(Action.Sample.class);
        assertThat(sample.reading().contract().shape().names()).containsExactly("id", "tier");
        table.upTo(Action.AwaitReadEnd.class);
        Action.Fill fill = table.write().upTo(Action.Fill.class);
        assertThat(fill.since().after()).isEqualTo(table.lastEvent().end());
        assertThat(fill.since().through()).isEqualTo(table.mark());
        assertThat(fill.watermark()).isEqualTo(Watermark.after(table.lastEvent()));
    }

    @Test
    void aSampleWithNoUntouchedRowLeadsToABackfill() {
        table.engines.sampleTouched = true;
        assertThat(table.alter(ADD_TIER).write().steps()).containsSubsequence("Sample", "Fill", "BeginRead", "Publish");
        table.assertSettlesCurrent();
    }

    @Test
    void aBackfillThatIsUnderWayGoesOnWithoutTheCache() {
        table.engines.sampleTouched = true;
        table.alter(ADD_TIER).write().upTo(Action.ReadRanges.class);
        table.cache = TableCache.EMPTY;
        assertThat(table.steps()).contains("Publish").doesNotContain("Sample", "BeginRead");
    }

    @Test
    void aSampleIsNotUsedOnceALaterStatementMayHaveChangedItsValues() {
        table.alter(ADD_TIER).upTo(Action.AwaitReadEnd.class);
        assertThat(table.alter(Ddl.dropAndAdd("tier")).steps()).doesNotContain("Fill");
        table.assertSettlesHeld(Rule.REPLACE_COLUMN);
    }

    static Stream<Ddl> notConstant() {
        return Stream.of(
                Ddl.addWithDefault("tier bigint"),
                ADD_TIER.with(Effect.Kind.WITH_ROWS, "", ""),
                ADD_TIER.with(Effect.Kind.TABLE_REWRITTEN, "", ""),
                new Ddl(
                        "ADD tier, ADD rank",
                        shape -> Ddl.add("rank bigint!")
                                .reshape()
                                .apply(ADD_TIER.reshape().apply(shape)),
                        ADD_TIER.effects()));
    }

    @ParameterizedTest
    @MethodSource("notConstant")
    void anyOtherValueIsReadFromTheSource(Ddl statement) {
        assertThat(table.alter(statement).steps()).contains("ReadRanges").doesNotContain("Sample");
        table.assertSettlesCurrent();
    }
}
