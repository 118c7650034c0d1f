package dev.accrete.merge.small;

import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.iceberg.StructLike;

/** Every key in one data file, with its row's position: a hash table in three arrays, since it has millions of entries. */
final class FileKeys {
    /** What a row with a whole number for its key takes here. */
    static final int BYTES_A_ROW = 14;

    private static final int MOST_KEY_BYTES = 1 << 28;

    private final byte[] keys;
    /** Where each position's key starts, and then where the last one ends. */
    private final int[] starts;
    /**
     * A position plus one, or zero if the slot is free. A key is in the first free slot from that of its hash. The bits that no
     * position needs are those of the hash, so a search passes most other keys without fetching them from memory.
     */
    private final int[] slots;

    private final int positionBits;

    FileKeys(Iterable<StructLike> rows, int count, int[] columns) {
        Key.Bytes all = new Key.Bytes();
        starts = new int[count + 1];
        int read = 0;
        for (StructLike row : rows) {
            all.addKey(row, columns);
            starts[++read] = all.size();
            LeftToSpark.unless(all.size() <= MOST_KEY_BYTES, "a file's keys are too long to keep in memory");
        }
        if (read != count) {
            throw new IllegalStateException("a data file has " + read + " rows, and its manifest says " + count);
        }
        keys = all.toArray();
        slots = new int[count + count / 2 + 1];
        positionBits = -1 >>> Integer.numberOfLeadingZeros(count);
        for (int position = 0; position < count; position++) {
            int hash = Key.hash(keys, starts[position], starts[position + 1]);
            int slot = Math.floorMod(hash, slots.length);
            while (slots[slot] != 0) {
                slot = next(slot);
            }
            slots[slot] = (hash & ~positionBits) | (position + 1);
        }
    }

    /** Gives each position that has this key, whether or not its row is deleted. */
    void find(Key key, IntConsumer found) {
        for (int slot = Math.floorMod(key.hash, slots.length); slots[slot] != 0; slot = next(slot)) {
            int position = (slots[slot] & positionBits) - 1;
            if (((slots[slot] ^ key.hash) & ~positionBits) == 0
                    && Arrays.equals(keys, starts[position], starts[position + 1], key.bytes, 0, key.bytes.length)) {
                found.accept(position);
            }
        }
    }

    private int next(int slot) {
        return slot + 1 == slots.length ? 0 : slot + 1;
    }

    long bytes() {
        return keys.length + (long) Integer.BYTES * (starts.length + slots.length);
    }
}
