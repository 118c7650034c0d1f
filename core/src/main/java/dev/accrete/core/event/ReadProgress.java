package dev.accrete.core.event;

import java.util.List;

/**
 * How far a read of the source has come. It is committed with the rows, so a read resumes after any stop.
 *
 * @param after the last key that is read, as the source's literals
 * @param ordering the sort order of the key, without which {@code after} means nothing
 */
public record ReadProgress(List<String> after, String ordering, long rows, long estimatedRows, boolean done) {
    public static final ReadProgress NONE = new ReadProgress(List.of(), "", 0, 0, false);
}
