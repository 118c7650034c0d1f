package dev.accrete.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Policy.Stance;
import dev.accrete.core.text.YamlReader;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandsOffSettingsTest {
    private static Settings project(String yaml) {
        return YamlReader.read(
                "accrete.yaml", "sources: {main: {url: 'mysql://a@localhost'}}\n" + yaml, Settings.class);
    }

    private static Policy policy(String project, String table) {
        return YamlReader.read("sink.yaml", table, Sink.class)
                .under(project(project))
                .policy();
    }

    @Test
    void aTablesPolicyGoesOverItsProjects() {
        String project = "policy: {Default: MIRROR, drop-column: keep}";
        assertThat(policy(project, "policy: {remove-rows: hold}"))
                .matches(policy -> policy.of(Rule.REMOVE_ROWS) == Stance.HOLD)
                .matches(policy -> policy.of(Rule.DROP_COLUMN) == Stance.KEEP)
                .matches(policy -> policy.of(Rule.CHANGE_TYPE) == Stance.MIRROR);
        assertThat(policy(project, "policy: hold").decidesAnything()).isFalse();
        assertThat(policy("", "").decidesAnything()).isFalse();
    }

    @Test
    void fourRulesAlwaysNeedAPerson() {
        assertThat(List.of(Rule.NO_KEY, Rule.RESERVED_NAME, Rule.SENSITIVE_COLUMN, Rule.UNUSABLE_REPLICA_IDENTITY))
                .map(policy("policy: mirror", "")::of)
                .containsOnly(Stance.HOLD);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            policy: copy                        | hold or mirror
            policy: [mirror]                    | hold or mirror
            policy: {remove-rows: keep}         | also take keep
            policy: {sensitive-column: mirror}  | drop-column, rename-column
            keyless: yes                        | refuse, copy
            follow: {tables: [shop]}            | shop.*
            follow: {tables: ["other:shop.*"]}  | main:
            """)
    void aMistakeListsWhatIsValid(String yaml, String help) {
        assertThatThrownBy(() -> project(yaml))
                .isInstanceOfSatisfying(
                        AccreteException.class,
                        error -> assertThat(error.help()).contains(help));
    }

    @ParameterizedTest
    @CsvSource({
        "shop, orders, true",
        "shop_2, _prisma_migrations, true",
        "shop, tmp_1, false",
        "other, orders, false",
        "shop, _orders_gho, false",
        "shop, _orders_20270114093012_del, false",
        "shop, __orders_new, false",
        "shop, left, false"
    })
    void aPatternWantsItsTablesButForExceptionsShadowsAndThoseThatWereOffboarded(
            String database, String table, boolean wanted) {
        Follow follow = project("follow: {tables: ['shop*.*'], except: ['main:shop.tmp_*']}")
                .follow()
                .leaving(List.of(new TableId("main", new TableName("shop", "left"))));

        assertThat(follow.wanted("main").test(new TableName(database, table))).isEqualTo(wanted);
    }
}
