package dev.accrete.core.source;

import dev.accrete.core.types.TypeSystem;
import java.util.Optional;
import java.util.Set;

/** A connector's part in core: what is known about a kind of source without contacting one. */
public interface Profile {
    /** The database's name in messages. */
    String product();

    int defaultPort();

    /** Other names that a URL or an option may use for this kind. */
    default Set<String> aliases() {
        return Set.of();
    }

    /** The database or schema in which the check runs SQL that names none. */
    String defaultNamespace();

    TypeSystem types();

    Set<Trait> traits();

    /** Why a table with no key of its own cannot be copied even if sink.yaml names one. Empty if it can. */
    default Optional<String> keylessTableRefusal() {
        return Optional.empty();
    }
}
