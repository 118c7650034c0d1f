package dev.accrete.core.event;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A row's values in the order of its columns. They are nearly always asked for in that order too, so each search starts
 * where the last one ended, and no row needs a hash table. It is not thread-safe.
 */
public final class RowValues extends AbstractMap<String, @Nullable Object> {
    private String[] names;
    private @Nullable Object[] values;
    private int size;
    private int next;

    public RowValues(int expected) {
        names = new String[expected];
        values = new Object[expected];
    }

    /** Appends a column, which the row must not have yet. */
    public void add(String name, @Nullable Object value) {
        if (size == names.length) {
            names = Arrays.copyOf(names, 2 * size + 1);
            values = Arrays.copyOf(values, names.length);
        }
        names[size] = name;
        values[size++] = value;
    }

    /** The values of this row that differ from the other row's. */
    public RowValues differingFrom(RowValues other) {
        RowValues differing = new RowValues(4);
        for (int i = 0; i < size; i++) {
            if (!Objects.equals(values[i], other.get(names[i]))) {
                differing.add(names[i], values[i]);
            }
        }
        return differing;
    }

    private int find(@Nullable Object name) {
        for (int tried = 0; tried < size; tried++) {
            int place = next < size ? next : 0;
            next = place + 1;
            if (names[place].equals(name)) {
                return place;
            }
        }
        return -1;
    }

    @Override
    public @Nullable Object get(@Nullable Object name) {
        int place = find(name);
        return place < 0 ? null : values[place];
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return find(name) >= 0;
    }

    @Override
    public boolean containsValue(@Nullable Object value) {
        for (int i = 0; i < size; i++) {
            if (Objects.equals(value, values[i])) {
                return true;
            }
        }
        return false;
    }

    @Override
    public @Nullable Object put(String name, @Nullable Object value) {
        int place = find(name);
        if (place < 0) {
            add(name, value);
            return null;
        }
        Object old = values[place];
        values[place] = value;
        return old;
    }

    @Override
    public @Nullable Object remove(@Nullable Object name) {
        int place = find(name);
        if (place < 0) {
            return null;
        }
        Object old = values[place];
        size--;
        System.arraycopy(names, place + 1, names, place, size - place);
        System.arraycopy(values, place + 1, values, place, size - place);
        return old;
    }

    @Override
    public void forEach(BiConsumer<? super String, ? super @Nullable Object> each) {
        for (int i = 0; i < size; i++) {
            each.accept(names[i], values[i]);
        }
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Set<Map.Entry<String, @Nullable Object>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Map.Entry<String, @Nullable Object>> iterator() {
                return new Iterator<>() {
                    private int place;

                    @Override
                    public boolean hasNext() {
                        return place < size;
                    }

                    @Override
                    public Map.Entry<String, @Nullable Object> next() {
                        return new SimpleImmutableEntry<String, @Nullable Object>(names[place], values[place++]);
                    }
                };
            }

            @Override
            public int size() {
                return size;
            }
        };
    }
}
