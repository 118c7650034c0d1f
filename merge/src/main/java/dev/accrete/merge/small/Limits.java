package dev.accrete.merge.small;

/**
 * What a small merge may take on.
 *
 * @param events in the CDC table's files that are read
 * @param eventBytes on the heap, for the rows of one commit
 * @param keyBytes on the heap, for the keys of the files that one merge looks at, and for those that all tables keep
 * @param files of the base table, all of which are listed
 */
public record Limits(long events, long eventBytes, long keyBytes, long files) {
    /** About a minute's work for one thread. Spark takes several times the CPU, but can spread it. */
    private static final long MOST_EVENTS = 5_000_000;

    private static final long MOST_FILES = 10_000;

    /** Leaves room for several tables to merge at once. */
    public static Limits forHeap(long bytes) {
        return new Limits(MOST_EVENTS, bytes / 10, bytes / 3, MOST_FILES);
    }

    /** Only memory counts. */
    Limits forced() {
        return new Limits(Long.MAX_VALUE, eventBytes, keyBytes, Long.MAX_VALUE);
    }
}
