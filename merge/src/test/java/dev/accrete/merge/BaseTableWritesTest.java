package dev.accrete.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.merge.files.BadKey;
import java.io.IOException;
import org.apache.spark.SparkException;
import org.junit.jupiter.api.Test;

class BaseTableWritesTest {
    @Test
    void aBadKeyIsFoundBehindSparksOwnFailure() {
        Exception failure = new SparkException("Job aborted", new BadKey("key column id is null"));
        assertThat(BaseTableWrites.keyProblem(failure)).contains("key column id is null");
    }

    @Test
    void otherFailuresAreNotBlamedOnTheKey() {
        assertThat(BaseTableWrites.keyProblem(new SparkException("Job aborted", new IOException("disk full"))))
                .isEmpty();
    }

    @Test
    void shufflesGrowWithTheRowsBetweenTheirBounds() {
        assertThat(Job.shufflePartitions(0, 2)).isEqualTo(8);
        assertThat(Job.shufflePartitions(15_000_000, 2)).isEqualTo(100);
        assertThat(Job.shufflePartitions(Long.MAX_VALUE, 2)).isEqualTo(200);
    }
}
