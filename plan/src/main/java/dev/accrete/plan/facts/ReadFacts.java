package dev.accrete.plan.facts;

import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.state.ReadPurpose;

/** What a staging table's metadata says. The id changes with every range that is added. */
public record ReadFacts(long id, ReadPurpose purpose, ReadProgress progress) {}
