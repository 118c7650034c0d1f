package dev.accrete.core.settings;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.text.Names;
import dev.accrete.core.text.YamlReader;
import org.jspecify.annotations.Nullable;

/**
 * A person's consent to a change, given before it or after it.
 *
 * @param column absent for every column that the rule finds in one statement
 * @param always whether it stands for every such change, not for the next one alone
 * @param used whether a change has used it up; the controller records that here, so that the pull-request check sees it
 */
public record Approval(
        Rule rule,
        @Nullable String column,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean always,
        String reason,
        @Nullable String by,
        @Nullable String at,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean used) {
    public Approval {
        YamlReader.required(reason, "reason");
        if (!YamlReader.required(rule, "rule").canBeApproved()) {
            throw AccreteException.usage(
                    rule + " is not a rule that a person approves",
                    rule.verdict() == Verdict.HOLD ? "follow the finding's own help" : "such a change flows by itself");
        }
    }

    public boolean covers(Finding finding) {
        return rule == finding.rule() && (column == null || column.equalsIgnoreCase(finding.column()));
    }

    /** The id that a base table records once it has used up this approval. */
    public String id() {
        return Names.digest(rule + "\n" + column + "\n" + reason + "\n" + at, 12);
    }
}
