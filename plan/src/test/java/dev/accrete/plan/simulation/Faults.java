package dev.accrete.plan.simulation;

import java.util.List;

/** Cuts actions short, just before or just after any of their commits. */
final class Faults {
    private final Chance chance;
    /** A fault comes at one in this many points; at none if it is zero. */
    int rarity;

    /** The controller's process is gone. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    Faults(Chance chance) {
        this.chance = chance;
        rarity = chance.among(List.of(0, 8, 20, 60));
    }

    void commit(Runnable write) {
        strike();
        write.run();
        strike();
    }

    /** The error is the same on both sides of a commit, so the controller cannot tell whether that went through. */
    void strike() {
        if (rarity > 0 && chance.oneIn(rarity)) {
            throw chance.oneIn(2) ? new Crash() : Lake.refusal("the outcome of the commit is unknown");
        }
    }
}
