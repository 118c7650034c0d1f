package dev.accrete.control.engines;

/** An engine is starting, has died, or was killed because it froze. Whoever needed it tries again later; its supervisor does the reporting. */
public final class EngineDown extends RuntimeException {
    private static final long serialVersionUID = 1L;

    EngineDown(String name) {
        super(name + " is not running");
    }
}
