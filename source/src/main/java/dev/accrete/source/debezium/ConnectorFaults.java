package dev.accrete.source.debezium;

import dev.accrete.source.ReadinessProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** The settings of a connector under which its messages do not add up to the source's tables. */
public final class ConnectorFaults {
    private static final String JSON_NULLS = "value.converter.replace.null.with.default";
    private static final String AVRO_NULLS = "value.converter.ignore.default.for.nullables";

    /** By a pattern of names: the values that are harmless, and what any other does. */
    private static final Map<String, Harm> HARMFUL = new TreeMap<>(Map.of(
            "transforms|post\\.processors|converters",
            new Harm("", "it can change or drop any message"),
            "column\\.(mask|truncate)\\..*",
            new Harm("", "it changes values; mask them in sink.yaml instead"),
            "topic\\.(naming\\.strategy|delimiter|transaction)",
            new Harm(
                    "io\\.debezium\\.schema\\.(Default|Schema)TopicNamingStrategy|\\.|transaction",
                    "it renames the topics"),
            "event\\.(processing|deserialization)\\.failure\\.handling\\.mode|inconsistent\\.schema\\.handling\\.mode",
            new Harm("fail", "it skips changes"),
            "schema\\.history\\.internal\\.skip\\.unparseable\\.ddl|skip\\.messages\\.without\\.change",
            new Harm("false", "it skips changes"),
            "errors\\.tolerance",
            new Harm("none", "it skips changes"),
            "value\\.converter\\.decimal\\.format",
            new Harm("base64", "it spells decimals as numbers, which Accrete does not read"),
            "unavailable\\.value\\.placeholder",
            new Harm("(?!hex:).*", "Accrete reads only a placeholder that is text"),
            "include\\.schema\\.changes",
            new Harm("true", "it hides DDL"),
            "plugin\\.name",
            new Harm("pgoutput", "only a publication shows which tables are captured")));

    private record Harm(String unless, String what) {}

    private final ConnectorSettings settings;
    private final List<ReadinessProblem> problems = new ArrayList<>();

    private ConnectorFaults(ConnectorSettings settings) {
        this.settings = settings;
    }

    public static List<ReadinessProblem> of(ConnectorSettings settings) {
        ConnectorFaults faults = new ConnectorFaults(settings);
        if (settings.live() != null) {
            faults.findMissing();
        }
        faults.findUnshown();
        faults.findHarmful();
        faults.findChangedModes();
        return faults.problems;
    }

    /** Without Kafka Connect's address, the topics show these. */
    private void findMissing() {
        if (!settings.is("provide.transaction.metadata", "true")) {
            problems.add(noTransactions("provide.transaction.metadata is not true"));
        }
        if (settings.get("heartbeat.interval.ms").orElse("0").equals("0")
                || settings.get("heartbeat.action.query").isEmpty()) {
            problems.add(noHeartbeats("the connector lacks heartbeat.interval.ms or heartbeat.action.query"));
        }
    }

    static ReadinessProblem noTransactions(String sign) {
        return new ReadinessProblem(
                sign + ", so nothing says when a transaction is whole",
                "set provide.transaction.metadata=true on the connector");
    }

    static ReadinessProblem noHeartbeats(String sign) {
        return new ReadinessProblem(
                sign + ", so a quiet source cannot be told from a connector that is behind",
                "set heartbeat.interval.ms=5000 on the connector, and a heartbeat.action.query that updates a table which it captures");
    }

    /** No message shows these, and their defaults lose changes. */
    private void findUnshown() {
        if (!settings.is("skipped.operations", "none")) {
            unshown("TRUNCATE may be left out", "skipped.operations=none", "");
        }
        if (!settings.is(JSON_NULLS, "false") && !settings.is(AVRO_NULLS, "true")) {
            unshown(
                    "a null may be sent as its column's default",
                    JSON_NULLS + "=false",
                    ". For Avro, it is " + AVRO_NULLS + "=true");
        }
    }

    private void unshown(String harm, String setting, String more) {
        problems.add(new ReadinessProblem(
                harm,
                "set " + setting + " on the connector"
                        + (settings.live() == null ? ", and state that with --connector-setting " + setting : "")
                        + more));
    }

    private void findHarmful() {
        TreeSet<String> names = new TreeSet<>(settings.stated().keySet());
        Optional.ofNullable(settings.live()).ifPresent(live -> names.addAll(live.keySet()));
        for (String name : names) {
            HARMFUL.forEach((pattern, harm) -> settings.get(name)
                    .filter(value -> name.matches(pattern) && !value.matches("(?i)" + harm.unless))
                    .ifPresent(value -> problems.add(new ReadinessProblem(
                            "the connector has " + name + ", and " + harm.what,
                            "remove " + name + " from the connector, or run a second connector without it"))));
        }
    }

    /** Messages with no schema do not say in which mode they were written. */
    private void findChangedModes() {
        for (String name : new TreeSet<>(ConnectorSettings.MODES.keySet())) {
            String kept = settings.stated().get(name);
            settings.mode(name)
                    .filter(mode -> kept != null && !mode.equalsIgnoreCase(kept))
                    .ifPresent(mode -> problems.add(new ReadinessProblem(
                            "the connector's " + name + " is " + mode + ", and accrete.yaml has " + kept,
                            "set it back; or correct accrete.yaml, and re-onboard the source's tables")));
        }
    }
}
