package dev.accrete.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.Ancestry.Trigger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AncestryTest {
    private static Ancestry of(Map<String, String> definitions) {
        return Ancestry.of(
                name("t"),
                table -> Optional.ofNullable(definitions.get(table.table()))
                        .map(definition -> ForeignKey.acting(table, definition)));
    }

    private static TableName name(String table) {
        return new TableName("shop", table);
    }

    private static String key(String column, String parent, String actions) {
        return "  CONSTRAINT `f` FOREIGN KEY (`" + column + "`) REFERENCES `" + parent + "` (`id`) " + actions + ",\n";
    }

    @Test
    void aDeleteReachesOverEveryLevelThatCascadesAndNoFurther() {
        Ancestry ancestry = of(Map.of(
                "t", key("a_id", "a", "ON DELETE SET NULL") + key("x_id", "x", "ON DELETE RESTRICT"),
                "a", key("b_id", "b", "ON DELETE CASCADE ON UPDATE CASCADE"),
                "b", key("c_id", "c", "ON DELETE SET NULL")));

        assertThat(ancestry)
                .isEqualTo(new Ancestry(
                        Map.of(name("a"), new Trigger(true, Set.of()), name("b"), new Trigger(true, Set.of())), true));
    }

    @Test
    void anUpdateReachesThroughAKeyThatIsItselfAReference() {
        Ancestry ancestry = of(Map.of(
                "t", key("a_id", "a", "ON UPDATE CASCADE"),
                "a", key("ID", "b", "ON DELETE CASCADE ON UPDATE CASCADE"),
                "b", ""));

        assertThat(ancestry.triggers()).containsEntry(name("b"), new Trigger(false, Set.of("id")));
    }

    @Test
    void aTableCanBeItsOwnAncestor() {
        assertThat(of(Map.of("t", key("up", "t", "ON DELETE CASCADE"))).triggers())
                .containsOnlyKeys(name("t"));
    }

    @Test
    void aParentThatCannotBeReadMayHaveAnyOfItsOwn() {
        assertThat(of(Map.of("t", key("a_id", "a", "ON DELETE CASCADE"))).whole())
                .isFalse();
    }

    @Test
    void namesAreReadAsTheServerQuotesThem() {
        String definition =
                "  CONSTRAINT `a``b` FOREIGN KEY (`x`, `Y, z`) REFERENCES `other`.`p``.q` (`k`, `l`) ON UPDATE SET NULL\n";

        assertThat(ForeignKey.acting(name("t"), definition))
                .containsExactly(new ForeignKey(
                        "a`b",
                        List.of("x", "y, z"),
                        new TableName("other", "p`.q"),
                        List.of("k", "l"),
                        ForeignKey.OnDelete.NOTHING,
                        true));
    }
}
