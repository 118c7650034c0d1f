package dev.accrete.engine.rpc;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import java.io.PrintStream;

/**
 * One line of JSON between two of Accrete's processes. A request is answered by any number of notes, then by a
 * result or a failure.
 *
 * @param type a request's class name, or one of the constants
 */
record Line(long id, String type, JsonNode body) {
    static final String NOTE = "note";
    static final String RESULT = "result";
    static final String FAILURE = "failure";

    record Failure(AccreteException.Kind kind, String message, String help) {}

    static void send(PrintStream out, long id, String type, Object body) {
        out.println(Json.write(new Line(id, type, Json.MAPPER.valueToTree(body))));
        out.flush();
    }

    <T> T bodyAs(Class<T> kind) {
        return Json.MAPPER.convertValue(body, kind);
    }
}
