package dev.accrete.system;

import dev.accrete.control.engines.Engine;
import dev.accrete.core.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts a program that is not Accrete's, in a JVM of its own. */
final class Jvm {
    private Jvm() {}

    /** The heap, the collector and the compilers' settings of Accrete's engine for the same job. */
    static List<String> tunedAs(Engine engine) {
        return engine.tuning(Settings.Engines.DEFAULT);
    }

    static Process start(
            Path folder,
            String module,
            String mainClass,
            Map<String, String> environment,
            List<String> options,
            String... arguments) {
        try {
            List<String> command = new ArrayList<>(List.of(
                    "java",
                    "-Duser.timezone=UTC",
                    "-Djava.io.tmpdir=" + folder,
                    "-Dlog4j2.configurationFile=classpath:accrete-log4j2.properties"));
            Stream.of(
                            "java.nio",
                            "sun.nio.ch",
                            "java.lang",
                            "java.lang.invoke",
                            "java.util",
                            "java.net",
                            "sun.util.calendar")
                    .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
            command.addAll(options);
            command.add(mainClass);
            command.addAll(List.of(arguments));
            ProcessBuilder.Redirect log = ProcessBuilder.Redirect.appendTo(
                    folder.resolveSibling(mainClass + ".log").toFile());
            // Only the plain Spark's output is read. Any other would stand still once it had filled the pipe.
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectOutput(module.equals("peer-spark") ? ProcessBuilder.Redirect.PIPE : log)
                    .redirectError(log);
            builder.environment().putAll(environment);
            builder.environment()
                    .put(
                            "CLASSPATH",
                            Engine.builtClassPath(Accrete.COMMAND.getParent(), module).stream()
                                    .map(Path::toString)
                                    .collect(Collectors.joining(File.pathSeparator)));
            Process process = builder.start();
            Cleanup.later(new Cleanup.Started(process));
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
