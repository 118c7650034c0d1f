package dev.accrete.control.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.control.project.Project;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.YamlReader;
import dev.accrete.plan.Plan;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.facts.State;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class ControllerLogTest {
    private static final Plan CREATING =
            new Plan(new Action.CreateTables(), State.PENDING, "creating the Iceberg tables", List.of(), false);
    private static final Plan RESTING = new Plan(new Action.Rest(), State.CURRENT, "", List.of(), true);
    private static final Duration TOOK = Duration.ofMillis(42);

    private final PrintStream realError = System.err;
    private final ByteArrayOutputStream error = new ByteArrayOutputStream();

    @TempDir
    Path root;

    @BeforeEach
    void catchStandardError() {
        System.setErr(new PrintStream(error, true, UTF_8));
    }

    @AfterEach
    void silenceTheLogAgain() {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        new ControllerLog().configure(context);
        System.setErr(realError);
    }

    @Test
    void anActionIsALineInTheFileWithItsTableReasonAndDuration() throws IOException {
        Project project = open("{}");
        ActionLog.done("shop.orders", CREATING, Outcome.DONE, TOOK);
        assertThat(lines())
                .singleElement()
                .asString()
                .matches("\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}Z INFO .*")
                .endsWith(" shop.orders: CreateTables (creating the Iceberg tables): done after 42 ms");
        assertThat(error.toString(UTF_8)).isEmpty();
        assertThat(ControllerLog.help(project)).isEqualTo("see " + file());
    }

    @Test
    void theLogCanGoToStandardErrorInstead() {
        Project project = open("{to: stderr}");
        ActionLog.done("shop.orders", CREATING, Outcome.DONE, TOOK);
        assertThat(error.toString(UTF_8)).contains("shop.orders: CreateTables");
        assertThat(file()).doesNotExist();
        assertThat(ControllerLog.help(project)).isEqualTo("see the controller's log");
    }

    @Test
    void aJsonLineHasEachPartAsAField() throws IOException {
        open("{format: json}");
        ActionLog.done("shop.\"orders\"\n", CREATING, Outcome.DONE, TOOK);
        assertThat(lines()).hasSize(1);
        JsonNode line = Json.MAPPER.readTree(lines().get(0));
        assertThat(Stream.of("level", "table", "action", "reason", "outcome", "millis")
                        .map(field -> line.findPath(field).asText()))
                .containsExactly(
                        "INFO", "shop.\"orders\"\n", "CreateTables", "creating the Iceberg tables", "done", "42");
    }

    @ParameterizedTest
    @CsvSource({"error, 1", "warn, 1", "info, 2", "debug, 4"})
    void failuresComeFirstThenWorkThenWaits(String level, int logged) throws IOException {
        open("{level: " + level + "}");
        ActionLog.failed("shop.orders", CREATING, new IllegalStateException("no catalog"), TOOK);
        ActionLog.done("shop.orders", CREATING, Outcome.DONE, TOOK);
        ActionLog.done("shop.orders", RESTING, Outcome.RESTING, TOOK);
        ActionLog.interrupted("shop.orders", CREATING, "spark is starting", TOOK);
        List<String> all = List.of(
                "ERROR shop.orders: CreateTables (creating the Iceberg tables): failed after 42 ms",
                "INFO  shop.orders: CreateTables (creating the Iceberg tables): done after 42 ms",
                "DEBUG shop.orders: Rest (current): done after 42 ms",
                "DEBUG shop.orders: CreateTables (creating the Iceberg tables): spark is starting after 42 ms");
        assertThat(lines().stream()
                        .filter(line -> line.contains("shop.orders"))
                        .map(line -> line.substring(line.indexOf(' ') + 1)))
                .containsExactlyElementsOf(all.subList(0, logged));
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "json"})
    void aFailureBeforeAnyPlanIsLoggedWithItsCause(String format) {
        open("{format: " + format + "}");
        ActionLog.failed("shop.orders", null, new IllegalStateException("no catalog"), TOOK);
        assertThat(file())
                .content(UTF_8)
                .contains("Observe (looking at the table): failed", "IllegalStateException", "no catalog");
    }

    @Test
    void aTablesNameCannotStartALineOfItsOwn() throws IOException {
        open("{}");
        ActionLog.done("shop.two\nlines", CREATING, Outcome.DONE, TOOK);
        assertThat(lines()).singleElement().asString().contains("shop.two lines");
    }

    @Test
    void librariesLogOnlyWarningsEvenWhenDebugging() throws IOException {
        open("{level: debug}");
        Logger library = LoggerFactory.getLogger("org.apache.kafka.clients");
        library.info("its settings");
        library.warn("the broker is away");
        assertThat(lines()).singleElement().asString().endsWith("the broker is away");
    }

    @Test
    void aLaterStartAppendsToTheFile() throws IOException {
        for (int start = 0; start < 2; start++) {
            open("{}");
            ActionLog.done("shop.orders", CREATING, Outcome.DONE, TOOK);
        }
        assertThat(lines()).hasSize(2);
    }

    private Project open(String log) {
        Project project = new Project(
                root,
                YamlReader.read(
                        Project.SETTINGS,
                        "sources: {main: {url: 'mysql://accrete@localhost'}}\nlog: " + log,
                        Settings.class));
        ControllerLog.open(project);
        return project;
    }

    private Path file() {
        return root.resolve(".accrete/logs/controller.log");
    }

    private List<String> lines() throws IOException {
        return Files.readAllLines(file());
    }
}
