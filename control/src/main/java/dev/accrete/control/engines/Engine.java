package dev.accrete.control.engines;

import dev.accrete.core.settings.Settings.Engines;
import dev.accrete.engine.EngineProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The programs that run as child processes, each with a class path of its own. */
public enum Engine {
    KAFKA("broker", "BrokerMain"),
    CAPTURE("capture", "CaptureMain"),
    FLINK("ingest", "IngestMain"),
    SPARK("merge", "MergeMain");

    /** The system property that names the folder in which Accrete is built. */
    public static final String HOME = "accrete.home";

    private static final List<String> OPENED = List.of(
            "java.nio",
            "sun.nio.ch",
            "java.lang",
            "java.lang.invoke",
            "java.util",
            "java.util.concurrent.atomic",
            "java.net",
            "sun.util.calendar");

    private final String module;
    private final String mainClass;

    Engine(String module, String mainClass) {
        this.module = module;
        this.mainClass = mainClass;
    }

    /** The JVM's arguments. */
    List<String> arguments(Engines memory, Path folder, Path log) throws IOException {
        Path target = Path.of(System.getProperty(HOME), module, "target");
        int heap = switch (this) {
            case KAFKA -> memory.kafkaMemory();
            case CAPTURE -> memory.captureMemory();
            case FLINK -> memory.flinkMemory();
            case SPARK -> memory.sparkMemory();
        };
        List<String> arguments = new ArrayList<>(List.of(
                "-Xmx" + heap + "m",
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:-UsePerfData",
                "-Xss4m",
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=UTC",
                "-Duser.language=en",
                "-Djava.io.tmpdir=" + folder.resolve("tmp"),
                "-Dlog4j2.configurationFile=classpath:accrete-log4j2.properties",
                "-Dio.netty.tryReflectionSetAccessible=true",
                "-D" + EngineProcess.FOLDER + "=" + folder,
                "-D" + EngineProcess.LOG + "=" + log));
        OPENED.forEach(name -> arguments.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        arguments.add("-cp");
        arguments.add(target.resolve("accrete-" + module + ".jar")
                + File.pathSeparator
                + Files.readString(target.resolve("classpath.txt")).strip());
        arguments.add("dev.accrete." + module + "." + mainClass);
        return arguments;
    }
}
