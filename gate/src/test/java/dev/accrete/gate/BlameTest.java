package dev.accrete.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.schema.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlameTest {
    private static final TableName ORDERS = new TableName("public", "shop_order");

    private static String place(Blame blame, String column, int earlier) {
        Scope.Place place = blame.of(ORDERS, column, earlier);
        return place.file() + ":" + place.line();
    }

    @Test
    void aMigrationGoesBeforeAModelAndEqualOnesGoInTheirOrder() {
        Blame blame = new Blame(List.of(
                ChangedFile.of("shop/models.py", "x", "shop_order note"),
                ChangedFile.of("shop/migrations/10_shorten.py", "", "model_name='order',\nname='note'"),
                ChangedFile.of("shop/migrations/9_add.py", "", "import x\nmodel_name='order',\nname='note'"),
                ChangedFile.of("shop/migrations/README.md", "", "shop_order note")));

        assertThat(place(blame, "note", 0)).isEqualTo("shop/migrations/9_add.py:3");
        assertThat(place(blame, "note", 1)).isEqualTo("shop/migrations/10_shorten.py:2");
    }

    @Test
    void onlyNewLinesCountAndNoFileIsGuessed() {
        Blame blame = new Blame(
                List.of(ChangedFile.of("db.xml", "shop_order note\nend", "shop_order note\r\nother total\r\nend")));

        assertThat(place(blame, "note", 0)).isEqualTo("--run:1");
        assertThat(place(blame, "total", 0)).isEqualTo("db.xml:2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"# %s", "  // %s", "<!-- %s -->", "/* %s */", "drop(); -- %s"})
    void aWaiverCanBeInAnyKindOfComment(String comment) {
        Blame blame = new Blame(
                List.of(ChangedFile.of("migrate/1", "", comment.formatted("accrete: allow drop-column unused"))));

        assertThat(blame.faults(false)).extracting(CheckFinding::rule).containsExactly("unused-waiver");
    }
}
