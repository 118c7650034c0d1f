package dev.accrete.gate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.text.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private final Report report = new Report(
            List.of(new CheckFinding(
                    "narrow-type",
                    "error",
                    "shop.orders",
                    "a\n::stop-commands::x",
                    "100% <b>",
                    "one\ntwo",
                    "db/a,b c.sql",
                    3,
                    "text",
                    "char(1)",
                    "It holds.",
                    null)),
            "");

    @Test
    void namesCannotStartAWorkflowCommand() {
        assertThat(report.as(Report.Format.GITHUB).lines())
                .hasSize(2)
                .first()
                .asString()
                .startsWith(
                        "::error file=db/a%2Cb c.sql,line=3,title=narrow-type::shop.orders.a%0A::stop-commands::x: 100%25 <b>%0Atype: text -> char(1)");
    }

    @Test
    void namesAreInCodeBlocksInMarkdown() {
        assertThat(report.as(Report.Format.MARKDOWN)
                        .lines()
                        .filter(line -> line.contains("<b>") || line.contains("shop")))
                .hasSize(2)
                .allMatch(line -> line.startsWith("    "));
    }

    @Test
    void sarifAndJsonHaveThePlace() {
        JsonNode result =
                Json.read(report.as(Report.Format.SARIF), JsonNode.class).at("/runs/0/results/0");
        assertThat(result.get("ruleId").asText() + " " + result.get("level").asText())
                .isEqualTo("narrow-type error");
        assertThat(result.at("/locations/0/physicalLocation"))
                .hasToString("{\"artifactLocation\":{\"uri\":\"db/a%2Cb%20c.sql\"},\"region\":{\"startLine\":3}}");
        assertThat(Json.read(report.as(Report.Format.JSON), Report.class).findings())
                .isEqualTo(report.findings());
    }
}
