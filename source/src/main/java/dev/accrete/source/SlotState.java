package dev.accrete.source;

import org.jspecify.annotations.Nullable;

/**
 * What a server says about the replication slot of a source.
 *
 * @param retainedBytes how much log the server keeps for the slot; null if the slot does not exist or is lost
 * @param detail what an operator should know about it, or empty
 */
public record SlotState(@Nullable Long retainedBytes, String detail) {}
