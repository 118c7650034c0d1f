package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Treatment;
import dev.accrete.plan.action.Action;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkEditsTest {
    private static final String EXCLUDE_NOTE = "columns: {note: {exclude: true}}";
    private static final String HASH_NOTE = "columns: {note: {mask: hash}}";

    private final Scenario table = Scenario.current();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "columns: {note: {exclude: true}} | DROP_COLUMN",
                "columns: {note: {mask: hash}} | CHANGE_TYPE",
                "columns: {amount: {convert: epoch-seconds}} | CHANGE_TYPE",
                "key: [id, n] | CHANGE_PRIMARY_KEY"
            })
    void anEditThatWouldChangeStoredValuesHoldsUntilItIsApproved(String yaml, Rule rule) {
        assertThat(table.sink(yaml).recapture().write().steps()).containsExactly("SetHold");
        table.assertSettlesHeld(rule);
        assertThat(table.engines.hold.statement()).isEqualTo("(new settings)");
        table.approve(rule, null).assertSettlesCurrent();
        assertThat(table.engines.applied.usedApprovals()).hasSize(1);
    }

    @Test
    void anApprovedExclusionDropsTheColumnInPlaceAfterATag() {
        table.sink(EXCLUDE_NOTE).approve(Rule.DROP_COLUMN, "note").recapture();
        assertThat(table.step()).isInstanceOf(Action.Trial.class);
        assertThat(table.upTo(Action.Evolve.class).tagFirst()).isTrue();
        assertThat(table.steps()).doesNotContain("BeginRead");
    }

    @Test
    void anApprovedMaskRebuildsOnceCaptureAppliesIt() {
        table.sink(HASH_NOTE).approve(Rule.CHANGE_TYPE, "note");
        assertThat(table.plan().action()).isEqualTo(new Action.Unmask());
        assertThat(table.recapture().steps())
                .startsWith("Deploy", "BeginRead", "ReadRanges", "AwaitReadEnd", "Publish");
    }

    @Test
    void anEditThatCaptureNeverSawIsTakenBackAtNoCost() {
        table.sink("columns: {amount: {convert: epoch-seconds}}").write().settle();
        assertThat(table.sink("").steps()).containsExactly("Merge", "ReleaseHold");
    }

    @Test
    void anExclusionThatIsTakenBackRebuildsForTheValuesThatCaptureLeftOut() {
        table.sink(EXCLUDE_NOTE).recapture().write().assertSettlesHeld(Rule.DROP_COLUMN);
        assertThat(table.sink("").recapture().steps())
                .containsExactly("BeginRead", "ReadRanges", "AwaitReadEnd", "Publish", "ReleaseHold");
        table.assertSettlesCurrent();
    }

    @Test
    void aColumnThatIsNoLongerExcludedIsReadWithNoApproval() {
        Scenario excluding = onboardedWith(EXCLUDE_NOTE);
        assertThat(excluding.sink("").recapture().steps()).contains("Publish").doesNotContain("SetHold");
        excluding.assertSettlesCurrent();
    }

    @Test
    void anExcludedColumnMayBeDroppedFromTheSource() {
        Scenario excluding = onboardedWith(EXCLUDE_NOTE);
        assertThat(excluding.alter(Ddl.drop("note")).write().steps()).doesNotContain("SetHold", "BeginRead");
        excluding.assertSettlesCurrent();
    }

    @Test
    void anExclusionFollowsItsColumnThroughARename() {
        Scenario excluding = onboardedWith(EXCLUDE_NOTE);
        excluding.alter(Ddl.rename("note", "remark")).write().assertSettlesCurrent();
        assertThat(excluding.git.config().sink().excludes("remark")).isTrue();
    }

    @Test
    void aMaskFollowsItsColumnThroughARenameThatARebuildTakesIn() {
        Scenario masking = onboardedWith(HASH_NOTE);
        masking.alter(Ddl.rename("note", "remark")).reonboard().assertSettlesCurrent();
        assertThat(masking.git.config().sink().column("remark").treatment()).isEqualTo(Treatment.HASH);
    }

    @Test
    void anotherMaskKeyHoldsTheTableUntilAnApprovalRebuildsIt() {
        Scenario masking = onboardedWith(HASH_NOTE);
        masking.maskKeyId = "second-key";
        masking.recapture().write().assertSettlesHeld(Rule.CHANGE_TYPE);
        assertThat(masking.approve(Rule.CHANGE_TYPE, null).steps()).contains("Publish");
        masking.assertSettlesCurrent();
    }

    @Test
    void aNewNameForAColumnAppliesInPlace() {
        assertThat(table.sink("columns: {note: {rename: remark}}").steps())
                .containsExactly("Trial", "Evolve", "Deploy");
    }

    private static Scenario onboardedWith(String sink) {
        return new Scenario(Dialect.MYSQL).sink(sink).attach().settle();
    }
}
