package dev.accrete.system;

import dev.accrete.core.text.Names;
import java.util.Locale;
import java.util.stream.LongStream;
import picocli.CommandLine;

@CommandLine.Command(
        name = "scripts/faults",
        mixinStandardHelpOptions = true,
        description = "Injects one fault a round, and stops at the first round that ends wrong.")
final class Faults implements Runnable {
    @CommandLine.Option(
            names = "--seed",
            paramLabel = "N",
            description = "The first round's; each further round has the next (default: ${DEFAULT-VALUE}).")
    private long seed = 1;

    @CommandLine.Option(
            names = "--rounds",
            paramLabel = "N",
            description =
                    "Any 18 cover each fault, and seeds 0 to 179 each fault in each phase (default: ${DEFAULT-VALUE}).")
    private int rounds = 18;

    @CommandLine.Option(
            names = "--sources",
            description = "logs, of MySQL and PostgreSQL, is the default; debezium reads the same two through"
                    + " Debezium's topics; mariadb plays every round on MariaDB.")
    private Rig.Sources sources = Rig.Sources.LOGS;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Faults())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public void run() {
        play(LongStream.range(seed, seed + rounds).toArray());
    }

    private void play(long... seeds) {
        try (Rig rig = new Rig(sources)) {
            for (long seed : seeds) {
                Round round = new Round(rig, seed);
                try {
                    double seconds = Bench.seconds(round::play);
                    System.out.printf(Locale.ROOT, "%s: right, %.0f seconds%n", round, seconds);
                } catch (RuntimeException | AssertionError e) {
                    throw new IllegalStateException(
                            round + " failed. To replay it: KEEP_TEST_FILES=1 scripts/faults --sources "
                                    + Names.label(sources) + " --seed " + seed + " --rounds 1",
                            e);
                }
            }

            System.out.println(
                    seeds.length + " rounds ended right, and " + rig.snapshots + " base snapshots had the same total.");
            System.out.println(rig.tags + " tags added up, " + rig.completeTimes
                    + " complete-through times were true, and the history had the rows of " + rig.moments
                    + " moments.");
        }
    }
}
