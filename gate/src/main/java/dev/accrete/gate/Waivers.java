package dev.accrete.gate;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.CheckFinding;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The comments {@code -- accrete: allow RULE reason} of one statement. */
final class Waivers {
    private static final Pattern WAIVER = Pattern.compile("(?i)(?:--|#)\\s*accrete\\s*:\\s*allow\\s+(\\S+)\\s*(.*)");
    private static final Pattern ATTEMPT =
            Pattern.compile("(?i)(--|#)\\s*(ac+re+t+e?\\s*(:|allow\\b)|\\w+\\s*:\\s*allow\\s+\\w+-\\w+).*");
    private static final String FORM = "-- accrete: allow RULE reason";

    private final String file;
    private final Map<Rule, Waiver> waivers = new EnumMap<>(Rule.class);
    private final Set<Rule> used = EnumSet.noneOf(Rule.class);
    private final List<CheckFinding> faults = new ArrayList<>();

    private record Waiver(String reason, int line) {}

    Waivers(String file, List<SqlScript.Comment> comments) {
        this.file = file;
        comments.stream()
                .filter(comment -> ATTEMPT.matcher(comment.text()).matches())
                .forEach(this::read);
    }

    private void read(SqlScript.Comment comment) {
        Matcher waiver = WAIVER.matcher(comment.text().strip());
        if (!waiver.matches() || waiver.group(2).isEmpty()) {
            faults.add(bad(
                    comment,
                    waiver.matches() ? "this waiver gives no reason" : "this looks like a waiver, but is not one",
                    "write it as: " + FORM));
            return;
        }
        try {
            waivers.put(Rule.parse(waiver.group(1)), new Waiver(waiver.group(2), comment.line()));
        } catch (AccreteException unknown) {
            faults.add(bad(comment, "this waiver names " + waiver.group(1) + ", which is not a rule", unknown.help()));
        }
    }

    private CheckFinding bad(SqlScript.Comment comment, String message, String help) {
        return CheckFinding.fault("bad-waiver", Verdict.HOLD, message, help, file, comment.line());
    }

    /** Passes the finding if it is waived, and otherwise adds the waiver that it needs to its help. */
    CheckFinding apply(Rule rule, CheckFinding finding) {
        Waiver waiver = waivers.get(rule);
        if (rule.verdict().compareTo(Verdict.PROVE) < 0) {
            return finding;
        }
        if (waiver == null) {
            return finding.withHelp(finding.help() + "\nand for this check, put above the statement:\n"
                    + FORM.replace("RULE", rule.toString()));
        }
        used.add(rule);
        return finding.accept(
                waiver.reason, "Waived here. A lake that copies " + finding.table() + " still needs its own approval.");
    }

    /**
     * The waivers that are malformed or unused. Call it after {@link #apply} has seen all of the statement's findings.
     */
    List<CheckFinding> faults(boolean hasProject) {
        List<CheckFinding> all = new ArrayList<>(faults);
        waivers.forEach((rule, waiver) -> {
            if (!used.contains(rule)) {
                all.add(CheckFinding.fault(
                        "unused-waiver",
                        Verdict.PROVE,
                        hasProject
                                ? "a waiver counts for nothing with a project, whose pipeline goes by approvals"
                                : "the statement below has no " + rule + " to waive",
                        hasProject
                                ? "use `accrete approve` in the project"
                                : "remove the comment, or move it to just above its statement",
                        file,
                        waiver.line));
            }
        });
        return all;
    }
}
