package dev.accrete.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.merge.JobProgress.Stage;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobProgressTest {
    private static JobProgress progress(int running, int finished, long work, long othersWork) {
        return JobProgress.of(
                List.of(new Stage(1, true, 40, running, finished, work), new Stage(2, false, 6, 6, 0, othersWork)));
    }

    @Test
    void aFinishedTaskIsProgress() {
        assertThat(progress(2, 12, 0, 0).isAdvanceOn(progress(2, 11, 0, 0))).isTrue();
        assertThat(progress(2, 12, 0, 0).text()).isEqualTo("12 of 40 tasks");
    }

    @Test
    void rowsThatFlowThroughOneLongTaskAreProgress() {
        assertThat(progress(1, 0, 2000, 0).isAdvanceOn(progress(1, 0, 1000, 0))).isTrue();
    }

    @Test
    void aStuckTaskIsNotExcusedByOtherRequests() {
        assertThat(progress(1, 0, 1000, 9).isAdvanceOn(progress(1, 0, 1000, 8))).isFalse();
    }

    @Test
    void aRequestMayWaitForCoresWhileTheirJobsGetFurther() {
        assertThat(progress(0, 0, 0, 9).isAdvanceOn(progress(0, 0, 0, 8))).isTrue();
        assertThat(progress(0, 0, 0, 8).isAdvanceOn(progress(0, 0, 0, 8))).isFalse();
    }

    @Test
    void aRequestThatIsStuckOutsideAnyJobMakesNoProgress() {
        JobProgress before = JobProgress.of(List.of(new Stage(2, false, 6, 6, 0, 8)));
        assertThat(JobProgress.of(List.of(new Stage(2, false, 6, 6, 0, 9))).isAdvanceOn(before))
                .isFalse();
    }
}
