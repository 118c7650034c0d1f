package dev.accrete.core.rules;

import org.jspecify.annotations.Nullable;

/** What the classifier says about one part of a change, and what a person can do about it. */
public record Finding(
        Rule rule, String severity, String table, @Nullable String column, String message, String help) {
    /** The same finding as the reason for a hold, which a failed proof or backfill becomes. */
    public Finding asHold(String why, String wayOut) {
        return new Finding(rule, Verdict.HOLD.severity(), table, column, message + why, wayOut);
    }

    public Finding saying(String more) {
        return new Finding(rule, severity, table, column, message + more, help);
    }

    public String headline() {
        return severity + "[" + rule + "] " + table + (column == null ? "" : "." + column) + ": " + message;
    }

    @Override
    public String toString() {
        return headline() + "\n  help: " + help.replace("\n", "\n        ");
    }
}
