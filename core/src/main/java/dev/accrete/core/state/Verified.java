package dev.accrete.core.state;

/** A base table's last comparison with the source: when, in ISO 8601, and how many rows it left different. */
public record Verified(String at, long differing) {}
