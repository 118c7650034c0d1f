package dev.accrete.system;

import dev.accrete.control.project.TextFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What some processes, with all their descendants, have used since they started. */
record Usage(double cpuSeconds, double peakGib) {
    static Usage of(Process... roots) {
        List<ProcessHandle> all = Arrays.stream(roots)
                .flatMap(root -> Stream.concat(Stream.of(root.toHandle()), root.descendants()))
                .toList();
        return new Usage(
                all.stream()
                                .mapToLong(process -> process.info()
                                        .totalCpuDuration()
                                        .orElseThrow()
                                        .toMillis())
                                .sum()
                        / 1e3,
                all.stream().mapToLong(Usage::peakKib).sum() / (double) (1 << 20));
    }

    static String byEngine(Process controller) {
        return "our CPU seconds by engine: "
                + controller
                        .children()
                        .map(engine -> engine.info()
                                        .commandLine()
                                        .orElse("")
                                        .replaceFirst(".*\\.accrete/(.*)/java.args", "$1 ")
                                + engine.info().totalCpuDuration().orElseThrow().toSeconds())
                        .toList()
                + " and the controller's "
                + controller.info().totalCpuDuration().orElseThrow().toSeconds();
    }

    /** The peaks need not come at once, so their sum is an upper bound. */
    private static long peakKib(ProcessHandle process) {
        return TextFiles.read(Path.of("/proc/" + process.pid()), "status")
                .orElseThrow()
                .lines()
                .filter(line -> line.startsWith("VmHWM:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
