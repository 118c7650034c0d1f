package dev.accrete.core.types;

/** What a change of type does to the values that are already stored. */
public enum TypeChange {
    NONE,
    /** Every value is kept, and Iceberg can promote the column in place. */
    WIDEN,
    NARROW,
    OTHER;

    public static TypeChange of(boolean hasRoom, boolean keepsValues) {
        if (!hasRoom) {
            return NARROW;
        }
        return keepsValues ? WIDEN : OTHER;
    }
}
