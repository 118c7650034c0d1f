package dev.accrete.merge.small;

/**
 * What a small merge may take on.
 *
 * @param events in the CDC table's files that are read
 * @param eventBytes on the heap, for the rows of one merge
 * @param keyBytes on the heap, for the keys of the files that one merge looks at, and for those that all tables keep
 * @param files of the base table, all of which are listed
 */
public record Limits(long events, long eventBytes, long keyBytes, long files) {
    /** Up to here one thread is done before Spark has made up for its start. */
    private static final long MOST_EVENTS = 500_000;

    private static final long MOST_FILES = 10_000;

    /** Leaves most of the heap to Spark, even if several tables merge at once. */
    public static Limits forHeap(long bytes) {
        return new Limits(MOST_EVENTS, bytes / 16, bytes / 4, MOST_FILES);
    }

    /** Only memory counts. */
    Limits forced() {
        return new Limits(Long.MAX_VALUE, eventBytes, keyBytes, Long.MAX_VALUE);
    }
}
