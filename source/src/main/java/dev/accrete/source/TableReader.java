package dev.accrete.source;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a table in ranges of its key, each a plain SELECT that takes no lock. */
public interface TableReader {
    /** The server's estimate of the number of rows, which is used only to show progress. */
    long estimatedRows();

    /** The same for what its rows take on the server's disk. */
    long estimatedBytes();

    /** Identifies the key's sort order. If that changes, as with a new collation, earlier boundaries mean nothing. */
    String ordering(List<String> key);

    /**
     * The key that ends a range of about this many rows, as SQL literals.
     *
     * @param after the end of the range before; empty at the start
     * @return empty if the rest of the table is one range
     */
    List<String> boundary(List<String> key, List<String> after, int rows);

    /** Runs a generated SELECT on the keys in (after, through]. An empty boundary is no limit. */
    Iterator<Map<String, @Nullable Object>> read(
            String select, List<String> key, List<String> after, List<String> through);
}
