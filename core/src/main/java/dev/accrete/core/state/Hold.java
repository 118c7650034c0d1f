package dev.accrete.core.state;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.text.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/**
 * Why a base table has stopped, kept in its properties so that its readers can see it.
 *
 * @param statement what the source did
 * @param disproved the schema event that a proof showed to be harmful, so that it is not tried again; else zero
 * @param since in ISO 8601
 */
public record Hold(List<Finding> findings, String statement, long disproved, String since) {
    public static final String PROPERTY = "accrete.hold";
    public static final String RULE_PROPERTY = "accrete.hold.rule";

    public static Hold starting(List<Finding> findings, String statement, long disproved, Instant now) {
        return new Hold(
                findings,
                statement,
                disproved,
                now.truncatedTo(ChronoUnit.MILLIS).toString());
    }

    public Map<String, String> asProperties() {
        return Map.of(PROPERTY, Json.write(this), RULE_PROPERTY, Finding.rules(findings, ","));
    }
}
