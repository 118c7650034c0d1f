package dev.accrete.plan.simulation;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.ColumnSettings;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.settings.Sink;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.State;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The person who looks after the table. Each decision is a commit that is pushed. */
final class Operator {
    private static final List<Rule> FORESEEN = List.of(
            Rule.DROP_COLUMN,
            Rule.RENAME_COLUMN,
            Rule.REMOVE_ROWS,
            Rule.NARROW_TYPE,
            Rule.CHANGE_TYPE,
            Rule.TIGHTEN_NULL,
            Rule.SWAP_TABLE,
            Rule.REWRITE_VALUES);
    private static final Pattern APPROVE = Pattern.compile("accrete approve \\S+ (.*)");
    private static final ColumnSettings EXCLUDED = new ColumnSettings(null, true, null, null, null);

    private final World world;
    private int decisions;

    Operator(World world) {
        this.world = world;
    }

    /** Types the command that the help of the first finding gives, if the table is held. */
    void followHelp() {
        Activity status = world.controller.status();
        if (status.state() != State.HELD) {
            return;
        }
        String help = status.findings().get(0).help();
        Matcher approve = APPROVE.matcher(help);
        if (approve.find()) {
            for (String change : approve.group(1).split(" --and ", -1)) {
                String[] words = change.split(" ", -1);
                approve(Rule.parse(words[0]), words.length > 1 ? words[1] : null, false);
            }
        } else if (help.contains("accrete reonboard")) {
            reonboard();
        }
    }

    void approveAhead() {
        Rule rule = world.chance.among(FORESEEN);
        approve(
                rule,
                rule.isAboutColumn() && world.chance.oneIn(2) ? someColumn().orElse(null) : null,
                world.chance.oneIn(4));
    }

    private void approve(Rule rule, String column, boolean always) {
        decide(
                "approve " + rule + " " + column + (always ? " always" : ""),
                sink().approving(new Approval(rule, column, always, reason(), null, null, false)));
    }

    void reonboard() {
        decide("reonboard", sink().requesting(new Reonboarding(reason(), null, null)));
    }

    /** Excludes a column, or takes that back. */
    void editSettings() {
        someColumn().ifPresent(column -> {
            Map<String, ColumnSettings> columns = new TreeMap<>(sink().columns());
            columns.compute(column, (name, old) -> old == null ? EXCLUDED : null);
            decide("exclude only " + columns.keySet(), Git.withColumns(sink(), columns));
        });
    }

    boolean review() {
        boolean merged = world.git.mergeReview();
        if (merged) {
            world.note("operator: merge the review, with "
                    + world.git.head.contract().shape().names());
        }
        return merged;
    }

    private Optional<String> someColumn() {
        return world.chance.any(
                world.git.head.contract().shape().names().stream().filter(name -> !name.equals(Source.KEY)));
    }

    private String reason() {
        return "decision " + ++decisions;
    }

    private Sink sink() {
        return world.git.head.config().sink();
    }

    private void decide(String what, Sink sink) {
        world.note("operator: " + what);
        world.git.push(world.git.head.with(sink));
    }
}
