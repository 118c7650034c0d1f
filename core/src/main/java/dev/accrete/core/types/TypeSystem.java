package dev.accrete.core.types;

import java.util.Optional;

/** All that the classifier and the generator need to know about one dialect. */
public interface TypeSystem {
    /** The type of the column that Accrete adds to say which shard a row is from. */
    String SHARD_TYPE = "shard";

    /** The normalized spelling of a type, which is the one that contracts and shapes use. */
    String normalize(String type);

    /** The type's counterpart in the lake. Empty if Accrete cannot copy it. */
    Optional<LakeType> lakeType(String type);

    /** What an array holds: its source type without any size, and its type in the lake. */
    record Element(String type, LakeType lakeType) {}

    /** The element of an array type. Empty for any other type. */
    default Optional<Element> element(String type) {
        return Optional.empty();
    }

    TypeChange compare(String before, String after);

    String quote(String identifier);

    /** The SQL that reads a column so that nothing of its value is lost on the way. */
    String select(String column, String type);
}
