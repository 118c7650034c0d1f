package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArrangementTest {
    private final Scenario table = Scenario.current();

    @Test
    void anEditIsMadeInPlaceUnderTheLakesNames() {
        table.sink(
                "partition-by: [Bucket(4, ID), truncate( 2,note ), n]\nsort-by: amount DESC\ncolumns: {note: {rename: remark}}");
        assertThat(table.steps()).contains("Evolve").doesNotContain("BeginRead");
        assertThat(table.engines.applied.definition().arrangement())
                .satisfies(arrangement -> assertThat(arrangement.partitionBy().items())
                        .containsExactly("bucket(4, id)", "truncate(2, remark)", "n"))
                .satisfies(arrangement -> assertThat(arrangement.sortBy()).hasToString("[amount desc]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            partition-by: [day(n)]                          | partition-by has day(n), but that does not work on the type int
            partition-by: [absent]                          | partition-by has absent, but the table has no column absent that is copied
            partition-by: [n, bucket(2, N)]                 | partition-by has bucket(2, N), but it names that column twice
            {sort-by: [note], columns: {note: {exclude: true}}} | sort-by has note, but the table has no column note that is copied
            """)
    void aSettingThatDoesNotFitIsNamedAndNothingIsWritten(String yaml, String message) {
        assertThat(table.sink(yaml).write().steps()).containsExactly("SetHold");
        assertThat(table.engines.hold.findings()).extracting(Finding::message).containsExactly(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"week(n)", "bucket(0, n)", "bucket(n)", "bucket(4"})
    void anUnknownTransformIsAnError(String item) {
        assertThatThrownBy(() -> table.sink("partition-by: [" + item + "]")).hasMessageContaining("is not a transform");
    }

    @Test
    void theSettingsFollowARename() {
        table.sink("partition-by: [n]\nsort-by: [n desc]\npolicy: mirror").settle();
        assertThat(table.alter(Ddl.rename("n", "m")).steps()).doesNotContain("BeginRead", "SetHold");
        table.assertSettlesCurrent();
        assertThat(table.git.config().sink().partitionBy().items()).containsExactly("m");
        assertThat(table.engines.applied.definition().arrangement().columns()).containsExactly("m", "m");
    }

    @Test
    void droppingAPartitionColumnNeedsAnEditWhateverThePolicyAndThenARebuild() {
        table.sink("partition-by: [n]\npolicy: mirror").settle();
        table.alter(Ddl.drop("n")).assertSettlesHeld(Rule.UNUSABLE_SETTING);
        assertThat(table.sink("policy: mirror").steps()).contains("Publish");
        table.assertSettlesCurrent();
    }

    @Test
    void soDoesAnyDropWhileFilesOfEarlierPartitionsAreLeft() {
        table.sink("policy: mirror").settle().engines.misplacedFiles = true;
        assertThat(table.alter(Ddl.drop("n")).steps()).contains("Publish");
    }
}
