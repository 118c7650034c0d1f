package dev.accrete.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.types.LakeType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NullsTest {
    private static final List<LakeColumn> COLUMNS = List.of(
            new LakeColumn("day", LakeType.of(LakeType.Kind.DATE), false, "d", null),
            new LakeColumn("absent", LakeType.of(LakeType.Kind.DATE), false, "absent", null));
    private static final Map<String, Object> ROW = Map.of("d", "0000-00-00");

    @Test
    void aNullThatTheTransformOwnsUpToIsNamed() {
        assertThat(Nulls.madeFrom(ROW, COLUMNS, new Object[2], 1)).containsExactly("day");
    }

    @Test
    void aNullThatItDoesNotIsAnError() {
        assertThatThrownBy(() -> Nulls.madeFrom(ROW, COLUMNS, new Object[2], 0))
                .hasMessageContaining("gives null for a value of day");
    }
}
