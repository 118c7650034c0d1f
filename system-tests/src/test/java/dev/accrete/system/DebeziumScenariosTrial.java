package dev.accrete.system;

import static dev.accrete.system.DebeziumRig.PROJECT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.plan.facts.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The check's scenarios, through Debezium's topics. Each ends as its file says, but for those that docs/debezium.md lists. */
class DebeziumScenariosTrial {
    private static final Path SCENARIOS = Path.of("../gate/src/test/resources/scenarios");
    private static final String EQUAL = "converge";

    /** These stop Debezium's connector, and with it every table. */
    private static final List<String> LEFT_OUT = List.of("mysql/partial-row-image", "mysql/rename-columns-swapped");

    private static final Map<String, String> OTHERWISE = Map.ofEntries(
            Map.entry("mysql/foreign-key-cascade", "refuse"),
            Map.entry("mysql/odd-names", "hold unknown-change"),
            Map.entry("mysql/statement-logged-change", "differs, past its hold"),
            Map.entry("mysql/text-character-sets", "hold incomplete-log"),
            Map.entry("mysql/xa-rollback", "hold rewrite-values"),
            Map.entry("mysql/zero-dates", "hold incomplete-log"),
            Map.entry("postgres/arrays", "refuse"),
            Map.entry("postgres/less-common-types", "refuse"));

    private record Scenario(String name, String text, Source source, List<TableId> tables) {
        String header(String field) {
            return header(text, field);
        }

        static String header(String text, String field) {
            return text.lines()
                    .filter(line -> line.startsWith("-- " + field + ": "))
                    .map(line -> line.split(": ", 2)[1])
                    .findFirst()
                    .orElse("");
        }

        /** The set-up is part 0, the changes up to the hold are part 1, and the rest is part 2. */
        void run(int part) {
            String[] parts = (text + "\n-- changes\n-- hold-point\n").split("(?m)^-- (changes|hold-point)$", -1);
            Arrays.stream(parts[part].replaceAll("(?m)^--.*$", "").split("(?m);\\s*$", -1))
                    .filter(statement -> !statement.isBlank())
                    .forEach(source::sql);
        }

        String expected() {
            return OTHERWISE.getOrDefault(name, (header("expect") + " " + header("rule")).strip());
        }
    }

    private static List<Scenario> scenarios(String folder, String usual) throws IOException {
        List<Scenario> scenarios = new ArrayList<>();
        try (Stream<Path> files = Files.list(SCENARIOS.resolve(folder))) {
            for (Path file : files.sorted().toList()) {
                String name = folder + "/" + file.getFileName().toString().replace(".sql", "");
                if (!LEFT_OUT.contains(name)) {
                    String text = Files.readString(file);
                    // A rollback has every table of its server compared, which would hold those that differ.
                    String source = name.contains("xa-") ? "mybare" : usual;
                    Source database = DebeziumRig.database(source, "s" + scenarios.size());
                    scenarios.add(new Scenario(
                            name,
                            text,
                            database,
                            Arrays.stream(Scenario.header(text, "table").split(", ?", -1))
                                    .map(table -> new TableId(source, new TableName(database.table.database(), table)))
                                    .toList()));
                }
            }
        }
        return scenarios;
    }

    @Test
    void eachEndsAsItWouldFromTheLogItself() throws IOException {
        List<Scenario> all = new ArrayList<>(scenarios("mysql", "myjson"));
        all.addAll(scenarios("postgres", "pgjson"));
        Map<String, String> outcomes = new TreeMap<>();
        List<Scenario> onboarded = new ArrayList<>();
        all.forEach(scenario -> scenario.run(0));
        var refused = Workspace.locked(
                        PROJECT.root,
                        workspace -> Onboarding.onboard(
                                workspace,
                                all.stream()
                                        .flatMap(scenario -> scenario.tables.stream())
                                        .map(TableId::toString)
                                        .toList()))
                .refused();
        for (Scenario scenario : all) {
            if (scenario.tables.stream().anyMatch(refused::containsKey)) {
                outcomes.put(scenario.name, "refuse");
            } else {
                onboarded.add(scenario);
            }
        }
        TableId[] tables =
                onboarded.stream().flatMap(scenario -> scenario.tables.stream()).toArray(TableId[]::new);
        PROJECT.sync(tables);

        onboarded.forEach(scenario -> scenario.run(1));
        PROJECT.sync(tables);
        // A comparison reads the source itself, so Debezium has no part in what the tables are compared with.
        String verified =
                PROJECT.call("verify", "myjson:myjson_s*", "pgjson:pgjson_s*").out();
        Map<TableId, List<String>> atHoldPoint = new HashMap<>();
        Stream.of(tables).forEach(table -> atHoldPoint.put(table, rows(table)));
        for (Scenario scenario : onboarded) {
            outcomes.put(scenario.name, outcome(scenario, verified));
        }

        List<Scenario> holding = onboarded.stream()
                .filter(scenario -> scenario.text.contains("-- hold-point"))
                .toList();
        assertThat(holding).allMatch(scenario -> outcomes.get(scenario.name).equals(EQUAL));
        holding.forEach(scenario -> scenario.run(2));
        PROJECT.sync(tables);
        for (Scenario scenario : holding) {
            boolean stopped =
                    scenario.tables.stream().allMatch(table -> rows(table).equals(atHoldPoint.get(table)));
            outcomes.put(scenario.name, outcome(scenario, "") + (stopped ? "" : ", past its hold"));
        }
        PROJECT.succeed("offboard", "myjson:myjson_s*", "mybare:mybare_s*", "pgjson:pgjson_s*");
        assertThat(all)
                .filteredOn(scenario -> !scenario.expected().equals(outcomes.get(scenario.name)))
                .map(scenario -> "\n" + scenario.name + ": " + outcomes.get(scenario.name))
                .isEmpty();
    }

    private static List<String> rows(TableId table) {
        return Rows.ofLake(Rows.table(PROJECT.status(table).base().metadata()));
    }

    private static String outcome(Scenario scenario, String verified) {
        for (TableId table : scenario.tables) {
            TableStatus status = PROJECT.status(table);
            if (status.state() != State.CURRENT) {
                List<String> rules = status.findings().stream()
                        .map(finding -> finding.rule().toString())
                        .toList();
                return status.state() != State.HELD
                        ? status.state().toString()
                        : "hold " + (rules.contains(scenario.header("rule")) ? scenario.header("rule") : rules.get(0));
            }
        }
        return scenario.tables.stream().allMatch(table -> verified.contains(table + ": equal to the source"))
                ? EQUAL
                : "differs";
    }
}
