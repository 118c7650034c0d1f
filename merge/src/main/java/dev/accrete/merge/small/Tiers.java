package dev.accrete.merge.small;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Chooses files that are worth joining. A row goes into a file at least four times as large each time, so it is written
 * only a few times however long a table is merged.
 *
 * @param fewestFiles to join at a time
 * @param mostRows in the file that they become, which bounds the time for which the table's next merge waits
 */
record Tiers(int fewestFiles, long mostRows) {
    private static final int GROWTH = 4;

    /** Writing this many rows costs about as much as a file does by itself, so files within it are joined whatever their sizes. */
    private static final long FEW_ROWS = 10_000;

    /** As many of the smallest files as can be joined, or none. */
    <T> List<T> choose(List<T> files, ToLongFunction<T> rows) {
        List<T> bySize = new ArrayList<>(files);
        bySize.sort(Comparator.comparingLong(rows));
        int chosen = 0;
        long total = 0;
        for (int count = 1; count <= bySize.size(); count++) {
            long largest = rows.applyAsLong(bySize.get(count - 1));
            total += largest;
            if (total <= mostRows && count >= fewestFiles && (total <= FEW_ROWS || total >= GROWTH * largest)) {
                chosen = count;
            }
        }
        return bySize.subList(0, chosen);
    }
}
