package dev.accrete.merge.small;

/** Ends a small merge before it has written anything, because the work is too large or not simple. */
final class LeftToSpark extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LeftToSpark(String why) {
        super(why, null, false, false);
    }

    static void unless(boolean simple, String why) {
        if (!simple) {
            throw new LeftToSpark(why);
        }
    }
}
