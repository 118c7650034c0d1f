package dev.accrete.gate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One result, in each of the forms that people and programs read.
 *
 * @param diff of the generated files; may be empty
 */
public record Report(List<CheckFinding> findings, String diff) {
    public enum Format {
        TEXT,
        JSON,
        GITHUB,
        SARIF,
        MARKDOWN
    }

    public boolean hasError() {
        return findings.stream().anyMatch(CheckFinding::isError);
    }

    public String as(Format format) {
        return switch (format) {
            case TEXT ->
                Names.printable(
                        findings.stream().map(finding -> text(finding) + "\n\n").collect(joining())
                                + (diff.isEmpty() ? "" : diff + "\n")
                                + summary());
            case JSON ->
                Json.MAPPER
                        .valueToTree(diff.isEmpty() ? Map.of("findings", findings) : this)
                        .toPrettyString();
            case GITHUB ->
                findings.stream().map(finding -> annotation(finding) + "\n").collect(joining()) + summary();
            case SARIF -> sarif();
            case MARKDOWN -> markdown();
        };
    }

    private String summary() {
        if (findings.isEmpty()) {
            return "Nothing changes for the lake.";
        }
        Function<String, Long> count = severity -> findings.stream()
                .filter(finding -> finding.severity().equals(severity))
                .count();
        return "Errors: " + count.apply("error") + ". Warnings: " + count.apply("warning") + ". Safe or accepted: "
                + count.apply("info") + ".";
    }

    private static String headline(CheckFinding finding) {
        return (finding.subject().isEmpty() ? "" : finding.subject() + ": ") + finding.message();
    }

    /** The lines of a finding that follow its headline and its location. */
    private static List<String> details(CheckFinding finding) {
        List<String> lines = new ArrayList<>();
        if (finding.before() != null || finding.after() != null) {
            lines.add("type: " + requireNonNullElse(finding.before(), "(none)") + " -> "
                    + requireNonNullElse(finding.after(), "(none)"));
        }
        Stream.ofNullable(finding.accepted()).forEach(reason -> lines.add("accepted: " + reason));
        Stream.ofNullable(finding.effect()).forEach(lines::add);
        if (!finding.severity().equals("info")) {
            lines.addAll(("help: " + finding.help().replace("\n", "\n      "))
                    .lines()
                    .toList());
        }
        return lines;
    }

    private static String text(CheckFinding finding) {
        return finding.severity() + "[" + finding.rule() + "] " + headline(finding) + "\n  --> " + finding.file() + ":"
                + finding.line()
                + details(finding).stream().map(line -> "\n  " + line).collect(joining());
    }

    private static String whole(CheckFinding finding) {
        return headline(finding) + "\n" + String.join("\n", details(finding));
    }

    /** A GitHub workflow command, escaped so that a table's name cannot start another command. */
    private static String annotation(CheckFinding finding) {
        UnaryOperator<String> data =
                text -> text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A");
        return "::" + finding.severity().replace("info", "notice") + " file="
                + data.apply(finding.file()).replace(":", "%3A").replace(",", "%2C") + ",line=" + finding.line()
                + ",title=" + finding.rule() + "::" + data.apply(whole(finding));
    }

    private String sarif() {
        ObjectNode log = Json.MAPPER.createObjectNode().put("version", "2.1.0");
        ObjectNode run = log.putArray("runs").addObject();
        ArrayNode rules =
                run.putObject("tool").putObject("driver").put("name", "accrete").putArray("rules");
        findings.stream()
                .map(CheckFinding::rule)
                .distinct()
                .forEach(rule -> rules.addObject().put("id", rule));
        ArrayNode results = run.putArray("results");
        for (CheckFinding finding : findings) {
            ObjectNode result = results.addObject()
                    .put("ruleId", finding.rule())
                    .put("level", finding.severity().replace("info", "note"));
            result.putObject("message").put("text", whole(finding));
            ObjectNode place = result.putArray("locations").addObject().putObject("physicalLocation");
            place.putObject("artifactLocation")
                    .put(
                            "uri",
                            URLEncoder.encode(finding.file(), UTF_8)
                                    .replace("+", "%20")
                                    .replace("%2F", "/"));
            place.putObject("region").put("startLine", finding.line());
        }
        return log.toPrettyString();
    }

    /** The report as Markdown. Names appear only in code blocks, so that none is taken for markup. */
    private String markdown() {
        StringBuilder page = new StringBuilder("### What this does to the lake\n\n" + summary() + "\n");
        for (CheckFinding finding : findings) {
            page.append("\n**")
                    .append(finding.severity())
                    .append("** `")
                    .append(finding.rule())
                    .append("`\n\n");
            page.append((finding.file() + ":" + finding.line() + "\n" + whole(finding)).indent(4));
        }
        return page.append(diff.isEmpty() ? "" : "\nThe generated files:\n\n" + diff.indent(4))
                .toString()
                .stripTrailing();
    }
}
