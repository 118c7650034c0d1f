package dev.accrete.engine.rpc;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;

/**
 * One line of JSON between two of Accrete's processes. A request is answered by any number of notes, then by a
 * result or a failure.
 *
 * @param type a request's class name, or one of the constants
 */
record Line(long id, String type, JsonNode body) {
    static final String HEARTBEAT = "heartbeat";
    static final String NOTE = "note";
    static final String RESULT = "result";
    static final String FAILURE = "failure";

    /** From the server: the request has got further, which renews its deadline. */
    static final String PROGRESS = "progress";

    /** From the client: stop the request. */
    static final String CANCEL = "cancel";

    /** From the client: it has used up {@link #BATCH} notes of data, and has room for as many again. */
    static final String MORE = "more";

    static final int BATCH = 128;

    record Failure(AccreteException.Kind kind, String message, String help) {}

    static Line of(long id, String type, Object body) {
        return new Line(id, type, Json.MAPPER.valueToTree(body));
    }

    <T> T bodyAs(Class<T> kind) {
        return Json.MAPPER.convertValue(body, kind);
    }
}
