package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.plan.action.Action;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OneDecisionTest {
    private final Scenario table = Scenario.current();

    private List<String> commands() {
        return table.settle().reported.findings().stream()
                .map(finding -> finding.help()
                        .lines()
                        .filter(line -> line.startsWith("accrete "))
                        .findFirst()
                        .orElse(""))
                .distinct()
                .toList();
    }

    @Test
    void theFirstHoldShowsEveryChangeWithItsStatementAndOneCommand() {
        table.alter(Ddl.rename("note", "remark"))
                .alter(Ddl.SWAP)
                .alter(Ddl.drop("remark"))
                .alter(Ddl.TRUNCATE)
                .alter(Ddl.TRUNCATE);
        assertThat(commands())
                .containsExactly(
                        "accrete approve shop.orders rename-column note --and swap-table --and drop-column remark"
                                + " --and remove-rows --and remove-rows");
        assertThat(table.reported.findings())
                .extracting(Finding::statement)
                .containsExactly("RENAME note TO remark", Ddl.SWAP.statement(), "DROP remark", "TRUNCATE orders");
        table.approve(Rule.RENAME_COLUMN, "note")
                .approve(Rule.SWAP_TABLE, null)
                .approve(Rule.DROP_COLUMN, "remark")
                .approve(Rule.REMOVE_ROWS, null)
                .approve(Rule.REMOVE_ROWS, null);
        assertThat(table.steps()).doesNotContain("SetHold");
        table.assertSettlesCurrent();
        assertThat(table.facts().approvals().available()).isEmpty();
    }

    @Test
    void aHoldThatGainsAFindingKeepsItsTime() {
        String since = table.alter(Ddl.drop("note")).settle().engines.hold.since();
        assertThat(table.alter(Ddl.TRUNCATE).settle().engines.hold.findings()).hasSize(2);
        assertThat(table.engines.hold.since()).isEqualTo(since);
    }

    @Test
    void aKeyThatIsRenamedAmongRowsKeepsItsIdAndNeedsNoOtherApproval() {
        Scenario postgres = Scenario.current(Dialect.POSTGRES)
                .approve(Rule.RENAME_COLUMN, "id")
                .alter(Ddl.rename("id", "id2").with(Effect.Kind.WITH_ROWS, "", ""))
                .write();
        assertThat(postgres.upTo(Action.Publish.class).renames()).isEqualTo(Map.of("id", "id2"));
        assertThat(postgres.engines.hold).isNull();
        assertThat(postgres.git.contract().columns()).contains(new Contract.Field(1, "id2", "bigint", false));
        postgres.assertSettlesCurrent();
    }

    @Test
    void settingsFollowTheirColumnThroughARebuild() {
        Scenario named = new Scenario(Dialect.MYSQL)
                .sink("columns: {note: {rename: text}, n: {exclude: true}}")
                .attach()
                .settle();
        named.alter(Ddl.modify("amount date"))
                .alter(Ddl.rename("n", "m"))
                .alter(Ddl.drop("m"))
                .assertSettlesHeld(Rule.CHANGE_TYPE);
        named.approve(Rule.CHANGE_TYPE, "amount")
                .approve(Rule.RENAME_COLUMN, "note")
                .alter(Ddl.rename("note", "remark"));
        named.assertSettlesCurrent();
        assertThat(named.git.config().sink().lakeName("remark")).isEqualTo("text");
    }

    @Test
    void aKeyThatIsDroppedAndThenAddedAgainCanBeApproved() {
        table.alter(Ddl.primaryKey()).alter(Ddl.primaryKey("id"));
        assertThat(commands())
                .containsExactly("accrete approve shop.orders change-primary-key --and change-primary-key");
        table.approve(Rule.CHANGE_PRIMARY_KEY, null)
                .approve(Rule.CHANGE_PRIMARY_KEY, null)
                .assertSettlesCurrent();
    }

    @Test
    void whereOneChangeNeedsARebuildTheOneCommandIsReonboard() {
        table.alter(Ddl.drop("note")).alter(Ddl.PURGED_LOG);
        assertThat(commands()).containsExactly("accrete reonboard shop.orders");
    }

    @Test
    void aRefusalThatStillStandsKeepsItsOwnHelp() {
        table.alter(Ddl.drop("note")).alter(Ddl.add("_file text"));
        assertThat(commands()).containsExactly("accrete approve shop.orders drop-column note", "");
    }

    @Test
    void anEditedSettingIsPartOfTheSameDecision() {
        table.sink("columns: {n: {exclude: true}}").recapture().alter(Ddl.TRUNCATE);
        assertThat(commands()).containsExactly("accrete approve shop.orders drop-column n --and remove-rows");
    }
}
