package dev.accrete.plan.simulation;

import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;

/** The program behind scripts/simulate. */
public final class Simulate {
    private static final String USAGE =
            "usage: scripts/simulate [--seed N] [--runs N]\nRuns the seeds from N on. The default is 10000 runs from a seed that the clock gives.";

    private Simulate() {}

    public static void main(String[] arguments) {
        Map<String, Long> options = new HashMap<>(Map.of("--seed", Instant.now().toEpochMilli(), "--runs", 10_000L));
        for (int i = 0; i < arguments.length; i += 2) {
            if (!options.containsKey(arguments[i])
                    || i + 1 == arguments.length
                    || !arguments[i + 1].matches("\\d{1,18}")) {
                System.err.println(USAGE);
                System.exit(arguments[i].equals("--help") ? 0 : 2);
            }
            options.put(arguments[i], Long.parseLong(arguments[i + 1]));
        }
        long seed = options.get("--seed");
        long runs = options.get("--runs");
        System.out.println(runs + " runs from seed " + seed);
        Map<String, Integer> actions = new ConcurrentSkipListMap<>();
        Optional<Run.Report> failed = firstFailure(seed, runs, actions);
        failed.ifPresent(report -> {
            System.out.println(String.join("\n", report.story()) + "\n");
            System.out.println(describe(report));
            System.exit(1);
        });
        System.out.println("All passed. Actions taken: " + actions);
    }

    /** Adds to {@code actions} how often each kind was taken. */
    static Optional<Run.Report> firstFailure(long seed, long runs, Map<String, Integer> actions) {
        return LongStream.range(seed, seed + runs)
                .parallel()
                .mapToObj(Run::of)
                .filter(report -> {
                    report.actions().forEach((action, count) -> actions.merge(action, count, Integer::sum));
                    return report.failure().isPresent();
                })
                .findFirst();
    }

    static String describe(Run.Report report) {
        Throwable failure = report.failure().orElseThrow();
        return (failure instanceof AssertionError
                        ? failure.getMessage()
                        : failure + " at "
                                + Arrays.stream(failure.getStackTrace())
                                        .limit(8)
                                        .toList())
                + "\nReplay it with: scripts/simulate --seed " + report.seed() + " --runs 1";
    }
}
