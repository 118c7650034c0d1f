package dev.accrete.gate;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.Approvals;
import dev.accrete.core.rules.ChangeSeries;
import dev.accrete.core.rules.OneCommand;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What the pipeline would ask a person if all of a table's changes reached it together. */
final class Forecast {
    private final ChangeSeries series;
    private final List<List<Finding>> findings;
    private final List<Approvals> approvals = new ArrayList<>();
    private final List<List<Finding>> open = new ArrayList<>();
    private final int firstRebuild;
    private final OneCommand command;
    private final boolean holds;

    /** Without a project, nothing is known of approvals, and so nothing of the rebuilds that they would cause. */
    Forecast(ChangeSeries series, List<List<Finding>> findings, boolean hasProject) {
        this.series = series;
        this.findings = findings;
        Approvals left = Approvals.of(series.config().sink(), List.of());
        for (int i = 0; i < findings.size(); i++) {
            List<Finding> atStake = ValueLoss.atStake(series.changes().get(i), findings.get(i));
            approvals.add(left);
            open.add(left.unapproved(atStake).stream()
                    .filter(finding -> !series.config().sink().policy().covers(finding))
                    .toList());
            left = left.spend(atStake);
        }
        firstRebuild = hasProject ? series.firstRebuild() : findings.size();
        holds = IntStream.range(0, open.size())
                .anyMatch(i -> open.get(i).stream().anyMatch(finding -> stops(i, finding)));
        command = new OneCommand(
                series,
                IntStream.range(0, open.size())
                        .boxed()
                        .flatMap(i -> open.get(i).stream()
                                .map(finding -> approvable(i, finding))
                                .distinct())
                        .toList());
    }

    Approvals approvalsBefore(int index) {
        return approvals.get(index);
    }

    /** One change's findings. If the table would be held, each that needs a decision has the one command for them all. */
    List<Finding> findings(int index) {
        return findings.get(index).stream()
                .map(finding -> holds && open.get(index).contains(finding) ? asked(index, finding) : finding)
                .toList();
    }

    private Finding asked(int index, Finding finding) {
        String help = command.helpFor(approvable(index, finding));
        if (!stops(index, finding)) {
            return new Finding(
                    finding.rule(), finding.severity(), finding.table(), finding.column(), finding.message(), help);
        }
        return finding.asHold(finding.rule().verdict() == Verdict.PROVE ? OneCommand.UNPROVABLE : "", help);
    }

    private boolean stops(int index, Finding finding) {
        return finding.rule().verdict() == Verdict.HOLD || index >= firstRebuild;
    }

    /**
     * `approve` refuses a column that the table does not have yet, as a mistyped one. So where a statement has such a
     * column, its findings under that rule share an approval that names none.
     */
    private Finding approvable(int index, Finding finding) {
        Rule rule = finding.rule();
        Shape first = requireNonNull(series.changes().get(0).before());
        boolean unnamed = rule.isAboutColumn()
                && !rule.isStanding()
                && open.get(index).stream()
                        .anyMatch(other -> other.rule() == rule
                                && other.column() != null
                                && first.column(other.column()).isEmpty());
        return unnamed ? series.config().finding(rule, null, "") : finding;
    }
}
