package dev.accrete.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.TableName;
import dev.accrete.engine.IngestRequests;
import dev.accrete.engine.IngestRequests.Route;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IngestJobTest {
    @Test
    void theSinkIsChainedToTheSourceWithNoMoreTasksThanPartitions() {
        Route route = new Route("orders", "id", new TableName("shop", "orders"), List.of(), null, Map.of(0, 0L, 1, 5L));
        IngestRequests.Submit request = new IngestRequests.Submit(
                "tables", Map.of("bootstrap.servers", "127.0.0.1:1"), Map.of(), List.of(route), 1000);
        assertThat(IngestJob.graph(request, "a job", 8).getVertices())
                .singleElement()
                .satisfies(vertex -> {
                    assertThat(vertex.getName()).contains("topics", "CDC tables");
                    assertThat(vertex.getParallelism()).isEqualTo(2);
                });
    }

    @Test
    void theReportsOfAJobsTasksAddUpAndEachReplacesItsOwn() {
        FailureReport one = new FailureReport();
        FailureReport other = new FailureReport();
        one.add(Map.of("healed", "a cause"));
        one.add(Map.of("orders", "a cause"));
        other.add(Map.of("carts", "another"));
        FailureReport both = one.clone();
        both.merge(other);
        assertThat(both.getLocalValue()).containsOnlyKeys("orders", "carts");
        assertThat(one.getLocalValue()).containsOnlyKeys("orders");
    }
}
