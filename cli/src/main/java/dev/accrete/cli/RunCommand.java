package dev.accrete.cli;

import dev.accrete.cli.monitor.Monitor;
import dev.accrete.control.Lease;
import dev.accrete.control.project.Project;
import dev.accrete.engine.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;

@Command(
        name = "run",
        description = {
            "Keeps every table up to date until it is stopped.",
            "It is safe to kill. A second one waits for the first to end."
        },
        footer = "  accrete run 2>> accrete.log")
final class RunCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException, InterruptedException {
        Project project = Main.project();
        Optional<Lease> free = Lease.take(project);
        if (free.isEmpty()) {
            report("Another controller has this project; waiting for it to end");
        }
        while (free.isEmpty()) {
            Threads.pause(Duration.ofMillis(500));
            free = Lease.take(project);
        }
        try (Lease lease = free.get();
                Monitor monitor = new Monitor(project)) {
            Runtime.getRuntime().addShutdownHook(new Thread(lease::close));
            monitor.watch(lease.start(RunCommand::report), RunCommand::report);
            report("Running. `accrete status` and " + monitor.url() + " show the tables; Ctrl-C stops");
            new CountDownLatch(1).await();
        }
        return 0;
    }

    private static void report(String message) {
        Terminal.progress(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + message);
    }
}
