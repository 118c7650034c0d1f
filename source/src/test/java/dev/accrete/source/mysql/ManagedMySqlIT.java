package dev.accrete.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.PasswordSource;
import dev.accrete.core.settings.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What managed services ask for, set up by hand on a real server. */
class ManagedMySqlIT {
    private final MySqlConnection admin = TestServer.connect();

    @AfterEach
    void disconnect() {
        admin.close();
    }

    @Test
    void aClientCertificateAndARotatedPasswordLogIn(@TempDir Path folder) throws IOException {
        admin.execute("CREATE USER certified IDENTIFIED BY 'first' REQUIRE X509");
        Path secret = Files.writeString(folder.resolve("secret"), "first\n");
        Endpoint plain = admin.endpoint()
                .as("certified", "")
                .withPasswordFrom(new PasswordSource(null, "cat secret", folder.toString()));
        String data = admin.variable("datadir");
        Endpoint certified = plain.withTls(
                new Tls(Tls.Mode.VERIFY_CA, data + "ca.pem", data + "client-cert.pem", data + "client-key.pem", false));

        assertThatThrownBy(() -> new MySqlConnection(plain)).hasMessageContaining("refused the user name");
        new MySqlConnection(certified).close();
        admin.execute("ALTER USER certified IDENTIFIED BY 'second'");
        Files.writeString(secret, "second\n");
        try (MySqlConnection rotated = new MySqlConnection(certified)) {
            assertThat(rotated.string("SELECT CURRENT_USER()")).isEqualTo("certified@%");
        }
    }

    @Test
    void amazonsRetentionComesFromItsProcedure() {
        admin.execute(
                "CREATE TABLE mysql.rds_configuration SELECT 'binlog retention hours' name, CAST(NULL AS CHAR(9)) value");
        admin.execute(
                "CREATE PROCEDURE mysql.rds_show_configuration() SELECT name, value, '' FROM mysql.rds_configuration");
        admin.execute("CREATE USER curious IDENTIFIED BY 'curious'");
        try (MySqlConnection curious = new MySqlConnection(admin.endpoint().as("curious", "curious"))) {
            assertThat(MySqlHosting.RDS
                            .warningOf(Dialect.MYSQL, MySqlHosting.RDS.retention(curious))
                            .orElseThrow())
                    .contains("Grant it EXECUTE");
        }
        assertThat(MySqlHosting.RDS.retention(admin)).contains(Duration.ZERO);
        admin.execute("UPDATE mysql.rds_configuration SET value = 168");
        assertThat(MySqlHosting.RDS.retention(admin)).contains(Duration.ofDays(7));
        assertThat(MySqlHosting.of(admin)).isEqualTo(MySqlHosting.OWN);
    }
}
