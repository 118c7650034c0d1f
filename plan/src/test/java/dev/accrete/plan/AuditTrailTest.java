package dev.accrete.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.plan.action.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AuditTrailTest {
    private final Scenario table = Scenario.current();
    private final List<AuditEntry> audit = table.engines.audit;

    @Test
    void onboardingIsTheFirstRowAndMergesAddNone() {
        table.write().settle().forget().settle();
        assertThat(audit)
                .extracting(AuditEntry::table, AuditEntry::kind, AuditEntry::outcome, AuditEntry::decidedBy)
                .containsExactly(tuple("main:shop.orders", "schema-event", "onboarded", "accrete"));
    }

    static Stream<Arguments> changesThatNeedNoPerson() {
        return Stream.of(
                arguments(Ddl.ADD_INDEX, "nothing", "", "nothing to do"),
                arguments(Ddl.add("tier bigint"), "apply", "add-column", "applied"),
                arguments(Ddl.addWithDefault("tier bigint"), "backfill", "add-filled-column", "backfilled"),
                arguments(Ddl.SWAP, "prove", "swap-table", "proven harmless"));
    }

    @ParameterizedTest
    @MethodSource("changesThatNeedNoPerson")
    void eachSchemaEventHasOneRowWithItsVerdictAndOutcome(Ddl ddl, String verdict, String rules, String outcome) {
        table.alter(ddl).write().settle();
        assertThat(sinceOnboarding())
                .extracting(AuditEntry::statement, AuditEntry::verdict, AuditEntry::rules, AuditEntry::outcome)
                .containsExactly(tuple(ddl.statement(), verdict, rules, outcome));
    }

    @Test
    void aRolloutsRowHasItsSchemasItsCommitAndTheTimeOfEachPhase() {
        Instant happened = table.alter(Ddl.add("tier bigint")).now;
        table.later(Duration.ofSeconds(10)).upTo(Action.Commit.class);
        table.later(Duration.ofSeconds(10)).upTo(Action.Evolve.class);
        table.later(Duration.ofSeconds(10)).settle();
        AuditEntry row = audit.get(1);
        assertThat(row.schemaBefore()).contains("note").doesNotContain("tier");
        assertThat(row.schemaAfter()).contains("tier");
        assertThat(row.commit()).isEqualTo("rollout");
        assertThat(Stream.of(row.happenedAt(), row.noticedAt(), row.triedAt(), row.committedAt(), row.convergedAt())
                        .map(time ->
                                Duration.between(happened, Instant.parse(time)).toSeconds()))
                .containsExactly(0L, 10L, 10L, 20L, 30L);
    }

    @Test
    void aStopBeforeTheRowIsWrittenLosesOnlyTheTimesOfItsPhases() {
        table.alter(Ddl.add("tier bigint")).upTo(Action.RecordAudit.class);
        table.forget().settle();
        assertThat(sinceOnboarding())
                .extracting(AuditEntry::outcome, AuditEntry::commit, AuditEntry::triedAt)
                .containsExactly(tuple("applied", "last of CONTRACT", null));
    }

    @Test
    void anEarlierRolloutsTrialIsNotCreditedToALaterEvent() {
        table.alter(Ddl.add("tier bigint")).settle().alter(Ddl.SWAP).settle();
        assertThat(audit.get(2).triedAt()).isNull();
        assertThat(audit.get(2).committedAt()).isNull();
    }

    @Test
    void aHoldItsApprovalAndTheChangeEachHaveARow() {
        table.alter(Ddl.drop("note"))
                .settle()
                .write()
                .settle()
                .approve(Rule.DROP_COLUMN, "note")
                .settle();
        assertThat(sinceOnboarding())
                .extracting(AuditEntry::kind, AuditEntry::rules, AuditEntry::outcome, AuditEntry::decidedBy)
                .containsExactly(
                        tuple("hold", "drop-column", "held", "accrete"),
                        tuple("decision", "drop-column", "approved for note", "Ada"),
                        tuple("schema-event", "drop-column", "accepted", "Ada"));
        assertThat(audit.get(1).position()).isEqualTo(table.lastEvent().start().toString());
        assertThat(audit.get(2).commit()).isEqualTo("last of SINK");
    }

    @Test
    void aRebuildIsCreditedToWhoeverAskedForIt() {
        table.alter(Ddl.TRUNCATE).reonboard().settle();
        assertThat(sinceOnboarding())
                .extracting(AuditEntry::outcome, AuditEntry::decidedBy, AuditEntry::reason)
                .containsExactly(
                        tuple("re-onboarded", "Grace", "it is mended"), tuple("rebuilt", "Grace", "it is mended"));
    }

    @Test
    void anApprovalIsRecordedWhenItTakesEffect() {
        table.approve(Rule.DROP_COLUMN, "note").approveAlways(Rule.REMOVE_ROWS).settle();
        assertThat(sinceOnboarding())
                .extracting(AuditEntry::rules, AuditEntry::outcome)
                .containsExactly(tuple("remove-rows", "approved, always"));
    }

    @Test
    void aDecisionThatWasWrittenByHandNeedsNoAuthorOrTime() {
        table.sink("approvals: [{rule: remove-rows, always: true, reason: nightly, at: last week}]")
                .settle();
        assertThat(sinceOnboarding())
                .extracting(AuditEntry::decidedBy, AuditEntry::happenedAt)
                .containsExactly(tuple("(not recorded)", null));
    }

    private List<AuditEntry> sinceOnboarding() {
        return audit.subList(1, audit.size());
    }

    @Test
    void aProofThatPassedIsNotCreditedToAnEarlierApproval() {
        table.approve(Rule.SWAP_TABLE, null)
                .alter(Ddl.SWAP)
                .settle()
                .alter(Ddl.SWAP)
                .settle();
        assertThat(audit)
                .last()
                .extracting(AuditEntry::outcome, AuditEntry::decidedBy)
                .containsExactly("proven harmless", "accrete");
    }
}
