package dev.accrete.system;

import dev.accrete.control.project.TextFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What some processes, with all their descendants, have used since they started. The CPU includes that of descendants that have ended. */
record Usage(double cpuSeconds, double peakGib) {
    private static final double TICKS_A_SECOND = 100;

    static Usage of(Process... roots) {
        return of(Arrays.stream(roots)
                .flatMap(root -> Stream.concat(Stream.of(root.toHandle()), root.descendants()))
                .toList());
    }

    private static Usage of(List<ProcessHandle> all) {
        return new Usage(
                all.stream().mapToLong(Usage::ticks).sum() / TICKS_A_SECOND,
                all.stream().mapToLong(Usage::peakKib).sum() / (double) (1 << 20));
    }

    static double cpuDuring(Process process, Runnable work) {
        double before = of(process).cpuSeconds;
        work.run();
        return of(process).cpuSeconds - before;
    }

    static String byEngine(Process controller) {
        return "controller " + of(List.of(controller.toHandle())) + ", "
                + controller
                        .children()
                        .map(engine -> engine.info()
                                        .commandLine()
                                        .orElse("")
                                        .replaceFirst(".*\\.accrete/(.*)/java.args", "$1 ")
                                + of(List.of(engine)))
                        .toList();
    }

    /** User and system time, its own and that of the children that it has waited for. */
    private static long ticks(ProcessHandle process) {
        return read(process, "stat")
                .lines()
                .map(line -> line.substring(line.lastIndexOf(')') + 2).split(" ", -1))
                .flatMapToLong(fields -> IntStream.range(11, 15).mapToLong(field -> Long.parseLong(fields[field])))
                .sum();
    }

    /** The peaks need not come at once, so their sum is an upper bound. */
    private static long peakKib(ProcessHandle process) {
        return read(process, "status")
                .lines()
                .filter(line -> line.startsWith("VmHWM:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    private static String read(ProcessHandle process, String file) {
        return TextFiles.read(Path.of("/proc/" + process.pid()), file).orElse("");
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.1f s %.2f GiB", cpuSeconds, peakGib);
    }
}
