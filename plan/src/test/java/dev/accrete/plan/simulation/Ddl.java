package dev.accrete.plan.simulation;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Change;

/**
 * A statement, and the rows that it leaves. The simulation knows what each one risks, so no check asks the classifier.
 *
 * @param risk the rule under which it may hold a table; null if it never may
 * @param column the one that it puts at risk; null for all
 * @param harmful whether it did destroy or alter something, and so must not pass without a person's consent
 */
record Ddl(String text, Change change, Rows rows, Rule risk, String column, boolean harmful) {}
