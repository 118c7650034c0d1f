package dev.accrete.merge;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.LakeColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a transform from outside. A comparison puts both sides through it, and so would agree with its mistakes. */
final class Nulls {
    private Nulls() {}

    /**
     * The columns that have a value in the source's row and null in the converted one.
     *
     * @param lost how many values the transform says did not fit; more nulls than that are an error
     */
    static List<String> madeFrom(
            Map<String, @Nullable Object> row, List<LakeColumn> columns, @Nullable Object[] converted, int lost) {
        List<String> nulled = new ArrayList<>(0);
        for (int i = 0; i < converted.length; i++) {
            if (converted[i] == null && row.get(columns.get(i).source()) != null) {
                nulled.add(columns.get(i).name());
            }
        }
        if (nulled.size() > lost) {
            throw AccreteException.broken(
                    "the table's generated code gives null for a value of " + String.join(" or ", nulled),
                    "nothing is written in its place. This is a fault in Accrete; exclude the column in sink.yaml to go on");
        }
        return nulled;
    }
}
