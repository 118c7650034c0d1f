package dev.accrete.source;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import java.util.List;

/** A server setting or a grant that capture needs and does not have. */
public record ReadinessProblem(String what, String remedy) {
    /** Throws one error that lists every problem with its remedy, if there are any. */
    public static void failIfAny(Endpoint endpoint, List<ReadinessProblem> problems) {
        if (!problems.isEmpty()) {
            throw AccreteException.usage(
                    endpoint + " is not ready for capture:"
                            + problems.stream()
                                    .map(problem -> "\n  - " + problem.what)
                                    .collect(joining()),
                    "have an administrator do this, then try again:\n"
                            + problems.stream().map(ReadinessProblem::remedy).collect(joining("\n")));
        }
    }
}
