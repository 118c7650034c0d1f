package dev.accrete.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class MySqlHostingTest {
    @Test
    void aServiceIsKnownByWhatItsServerReports() {
        assertThat(List.of(
                        Map.of("version", "8.4.3", "basedir", "/usr/"),
                        Map.of("version", "8.0.40", "basedir", "/rdsdbbin/mysql-8.0.40.R1/"),
                        Map.of("basedir", "/rdsdbbin/oscar-8.0.mysql_aurora.3.08.0/", "aurora_version", "3.08.0"),
                        Map.of("version", "8.0.37-google"),
                        Map.of("version", "8.0.21", "aad_auth_only", "OFF")))
                .map(MySqlHosting::of)
                .containsExactly(
                        MySqlHosting.OWN,
                        MySqlHosting.RDS,
                        MySqlHosting.AURORA,
                        MySqlHosting.CLOUD_SQL,
                        MySqlHosting.AZURE);
    }

    @Test
    void noServiceIsToldToRunWhatItForbids() {
        for (MySqlHosting hosting : MySqlHosting.values()) {
            String advice = hosting.howToLog()
                    + hosting.howToSet(Dialect.MYSQL, "binlog_format", "ROW")
                    + hosting.warningOf(Dialect.MYSQL, Optional.of(Duration.ofHours(1)))
                            .orElseThrow();
            assertThat(advice.contains("SET PERSIST")).as(advice).isEqualTo(hosting == MySqlHosting.OWN);
            assertThat(hosting.warningOf(Dialect.MYSQL, Optional.of(Duration.ofDays(7))))
                    .isEmpty();
        }
    }
}
