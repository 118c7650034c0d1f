package dev.accrete.core.finding;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the classifier says about one part of a change, and what a person can do about it.
 *
 * @param statement what the source did, for a finding that holds a table
 */
public record Finding(
        Rule rule,
        String severity,
        String table,
        @Nullable String column,
        String message,
        String help,
        @Nullable String statement) {
    public Finding(Rule rule, String severity, String table, @Nullable String column, String message, String help) {
        this(rule, severity, table, column, message, help, null);
    }

    /** This finding made into the reason for a hold, with more explanation and the way out, as after a failed proof. */
    public Finding asHold(String why, String wayOut) {
        return new Finding(rule, Verdict.HOLD.severity(), table, column, message + why, wayOut, statement);
    }

    public Finding saying(String more) {
        return new Finding(rule, severity, table, column, message + more, help, statement);
    }

    public Finding at(String cause) {
        return new Finding(rule, severity, table, column, message, help, cause);
    }

    /** Whether both findings have the same rule and column, whatever their messages are. */
    public boolean isLike(Finding other) {
        return rule == other.rule && Objects.equals(column, other.column);
    }

    /** Joins the names of the findings' rules, each once. */
    public static String rules(List<Finding> findings, String between) {
        return findings.stream()
                .map(finding -> finding.rule.toString())
                .distinct()
                .collect(joining(between));
    }

    public String headline() {
        return severity + "[" + rule + "] " + table + (column == null ? "" : "." + column) + ": " + message;
    }

    @Override
    public String toString() {
        return headline() + "\n  help: " + help.replace("\n", "\n        ");
    }
}
