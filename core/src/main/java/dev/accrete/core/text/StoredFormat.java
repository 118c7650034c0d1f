package dev.accrete.core.text;

import com.fasterxml.jackson.core.JsonParser;
import dev.accrete.core.AccreteException;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Each format that Accrete stores, with the version that this release writes. Readers check the version before they
 * read anything else, because a newer format may not parse, or may parse and mean something different.
 */
public enum StoredFormat {
    PROJECT_FILE("the file", 1),
    /** Raised with every change to what the generator writes; GeneratorVersionTest fails until it is. */
    GENERATED_FILES("the generated code", 1),
    UNFINISHED_EDIT("the unfinished edit", 1),
    UNFINISHED_TAG("the unfinished tag", 1),
    JOURNAL_ENTRY("a journal entry", 1),
    DEBEZIUM_PROGRESS("capture's place in Debezium's topics", 1),
    ROW_EVENT("a row event", 2),
    BASE_TABLE_STATE("the base table's state", 1),
    CDC_TABLE_STATE("the CDC table's state", 1),
    HISTORY_STATE("the history table's state", 1),
    FIRST_LOAD("the first load", 1),
    AUDIT_TRAIL("the audit trail", 1),
    LEASE("the lease", 1);

    public static final String UPGRADE = "upgrade Accrete: a later release wrote this, and this one leaves it as it is";

    private final String subject;
    private final int version;

    StoredFormat(String subject, int version) {
        this.subject = subject;
        this.version = version;
    }

    public int version() {
        return version;
    }

    /** Refuses a version that is newer than this release's, naming the place where it was found. */
    public void requireKnown(long found, String place) {
        if (found > version) {
            throw AccreteException.usage(
                    place + ": " + subject + " has format version " + found + ", and this release knows up to version "
                            + version,
                    UPGRADE);
        }
    }

    /** The same for the top-level {@code version} of a JSON object, whatever else the object holds. */
    public void requireKnownIn(String json, String place) {
        try (JsonParser parser = Json.MAPPER.createParser(json)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (name.equals("version")) {
                    requireKnown(parser.getValueAsLong(), place);
                    return;
                }
                parser.skipChildren();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
