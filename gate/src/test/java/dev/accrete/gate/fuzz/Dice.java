package dev.accrete.gate.fuzz;

import java.util.List;
import java.util.Random;

/** The random choices of one run. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        // Neighbouring seeds give Random nearly the same first number.
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    int below(int limit) {
        return random.nextInt(limit);
    }

    boolean oneIn(int times) {
        return below(times) == 0;
    }

    <T> T among(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String among(String... choices) {
        return among(List.of(choices));
    }
}
