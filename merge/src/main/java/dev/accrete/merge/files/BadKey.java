package dev.accrete.merge.files;

import dev.accrete.core.schema.LakeColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The key cannot tell a table's rows apart in the lake. It holds the table, where any other failure is retried. */
public class BadKey extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadKey(String message) {
        super(message);
    }

    public static BadKey shared(List<String> key) {
        return new BadKey("several rows have the same key " + key);
    }

    /** Returns the converted values, if the key has all of its own. */
    public static @Nullable Object[] check(List<LakeColumn> columns, @Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            LakeColumn column = columns.get(i);
            if (values[i] == null && column.required()) {
                throw new BadKey("key column " + column.source() + " has a value that is null, or that " + column.type()
                        + " cannot hold");
            }
        }
        return values;
    }
}
