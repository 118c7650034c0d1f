package dev.accrete.core.event;

/**
 * The last thing that capture read in a log, by which it recognises that log. A server that is restored from a backup
 * has the same name and uses the same positions again, but has written something else there, at another time.
 *
 * @param time the source's clock when it was logged, in epoch milliseconds
 */
public record Witness(Position at, long time) {}
