package dev.accrete.gate.fuzz;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What became of the migrations so far. */
final class Tally {
    private int migrations;
    private int keptValues;
    private int keptValuesHeld;
    private int harmless;
    private int unreadable;
    private int harmlessProven;
    private final Map<String, Integer> harmlessHeld = new TreeMap<>();

    void count(Trial trial) {
        migrations++;
        keptValues += trial.keptEveryValue() ? 1 : 0;
        keptValuesHeld += trial.keptEveryValue() && trial.isHeld() ? 1 : 0;
        if (trial.isHarmless()) {
            harmless++;
            harmlessProven += trial.needsProof() ? 1 : 0;
            trial.findings().stream()
                    .filter(finding -> finding.rule().verdict() == Verdict.HOLD)
                    .findFirst()
                    .map(Finding::rule)
                    .ifPresent(rule -> harmlessHeld.merge(rule.toString(), 1, Integer::sum));
        }
    }

    void countUnreadable() {
        unreadable++;
    }

    int migrations() {
        return migrations;
    }

    int harmless() {
        return harmless;
    }

    @Override
    public String toString() {
        int held = harmlessHeld.values().stream().mapToInt(Integer::intValue).sum();
        return String.format(
                Locale.ROOT,
                "%d migrations ran. %d were harmless: %.2f%% of those hold %s, and %.1f%% need a proof.%n"
                        + "%d changed no value, if narrowings and other types that the rows happened to fit count too: %.1f%% of those hold.%n"
                        + "%d tables were given up, because the server could not read them.",
                migrations,
                harmless,
                100.0 * held / harmless,
                harmlessHeld,
                100.0 * harmlessProven / harmless,
                keptValues,
                100.0 * keptValuesHeld / keptValues,
                unreadable);
    }
}
