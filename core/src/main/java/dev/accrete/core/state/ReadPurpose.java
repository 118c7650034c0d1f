package dev.accrete.core.state;

import dev.accrete.core.event.Position;

/** What a read is for, with a position and a schema event that the source had passed before it began. */
public record ReadPurpose(String name, Position from, long event) {}
