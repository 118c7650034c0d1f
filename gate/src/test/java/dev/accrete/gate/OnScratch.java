package dev.accrete.gate;

import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import java.util.List;
import java.util.stream.IntStream;

/** Replays in the database or schema app. */
abstract class OnScratch {
    private final Dialect dialect;
    private final Scratch server;

    OnScratch(Dialect dialect, Scratch server) {
        this.dialect = dialect;
        this.server = server;
    }

    /** With app.t onboarded. */
    Scope project(String sink) {
        return project("t", sink);
    }

    Scope project(String table, String sink) {
        TableId id = new TableId("main", new TableName("app", table));
        return Scope.of(
                dialect,
                List.of(new TableConfig(
                        id,
                        id.name().toString(),
                        dialect,
                        YamlReader.read("sink.yaml", sink, Sink.class),
                        Sensitive.NONE)));
    }

    CheckResult replay(Scope scope, String schema, String... changes) {
        List<SqlFile> files = IntStream.range(0, changes.length)
                .mapToObj(i -> new SqlFile("c" + (i + 1) + ".sql", changes[i]))
                .toList();
        return Replay.of(server, "app", List.of(new SqlFile("schema.sql", schema)), files, true, scope);
    }

    static List<String> brief(CheckResult outcome) {
        return outcome.findings().stream()
                .map(finding -> finding.severity() + " " + finding.rule() + " " + finding.file() + ":" + finding.line())
                .toList();
    }

    static List<String> grave(CheckResult outcome) {
        return outcome.findings().stream()
                .filter(finding -> !finding.severity().equals("info"))
                .map(finding -> finding.severity() + " " + finding.rule())
                .toList();
    }
}
