package dev.accrete.core.settings;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.text.Names;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a team has decided ahead for the source's unsafe changes. It never decides an edit of the settings.
 *
 * @param fallback for the rules that are not listed; absent where a table leaves those to its project
 */
public record Policy(@Nullable Stance fallback, Map<Rule, Stance> rules) {
    public static final Policy NONE = new Policy(null, Map.of());

    /** Who decided, in the audit trail. */
    public static final String AUTHOR = "policy";

    /** For how long the snapshot before a step stays tagged, in a table that has a policy. */
    public static final Duration TAGS_LAST = Duration.ofDays(30);

    public enum Stance {
        HOLD,
        /** Follow the source, as an approval would. */
        MIRROR,
        /** Follow the source, but leave the lake's readers a dropped column or an old name. */
        KEEP
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Policy read(JsonNode written) {
        if (!written.isObject()) {
            return new Policy(stance(written, false), Map.of());
        }
        Stance fallback = null;
        Map<Rule, Stance> rules = new EnumMap<>(Rule.class);
        for (Map.Entry<String, JsonNode> entry : written.properties()) {
            if (entry.getKey().equalsIgnoreCase("default")) {
                fallback = stance(entry.getValue(), false);
            } else {
                Rule rule = rule(entry.getKey());
                rules.put(rule, stance(entry.getValue(), rule == Rule.DROP_COLUMN || rule == Rule.RENAME_COLUMN));
            }
        }
        return new Policy(fallback, Map.copyOf(rules));
    }

    private static Stance stance(JsonNode written, boolean mayKeep) {
        return Arrays.stream(Stance.values())
                .filter(stance -> Names.label(stance).equalsIgnoreCase(written.asText()))
                .filter(stance -> mayKeep || stance != Stance.KEEP)
                .findFirst()
                .orElseThrow(() -> AccreteException.usage(
                        written + " is not valid here",
                        "use hold or mirror; drop-column and rename-column also take keep"));
    }

    private static Rule rule(String name) {
        List<Rule> valid =
                Arrays.stream(Rule.values()).filter(Policy::mayDecide).toList();
        return valid.stream()
                .filter(rule -> rule.toString().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> AccreteException.usage(
                        "'" + name + "' is not a rule that a policy can decide",
                        "use default, or one of: "
                                + valid.stream().map(Rule::toString).collect(joining(", "))));
    }

    private static boolean mayDecide(Rule rule) {
        return rule.canBeApproved() && !rule.isStanding();
    }

    /** A table's policy, with its project's for what it leaves open. */
    public Policy over(Policy project) {
        if (fallback != null) {
            return this;
        }
        Map<Rule, Stance> both = new EnumMap<>(Rule.class);
        both.putAll(project.rules);
        both.putAll(rules);
        return new Policy(project.fallback, Map.copyOf(both));
    }

    public Stance of(Rule rule) {
        return mayDecide(rule) ? rules.getOrDefault(rule, fallback == null ? Stance.HOLD : fallback) : Stance.HOLD;
    }

    /** A column of a type that cannot be copied is an unknown change too, but no rebuild would mend it. */
    public boolean covers(Finding finding) {
        return of(finding.rule()) != Stance.HOLD && (finding.rule() != Rule.UNKNOWN_CHANGE || finding.column() == null);
    }

    public boolean decidesAnything() {
        return Arrays.stream(Rule.values()).anyMatch(rule -> of(rule) != Stance.HOLD);
    }

    /** The reason that the audit trail and the check give. */
    public String reasonFor(List<Finding> findings) {
        return findings.stream()
                .filter(this::covers)
                .map(finding -> finding.rule() + ": " + Names.label(of(finding.rule())))
                .distinct()
                .collect(joining(", ", "the policy has ", ""));
    }
}
