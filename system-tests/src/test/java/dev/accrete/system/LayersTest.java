package dev.accrete.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures;
import java.io.File;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each module imports only from the rows below it. */
class LayersTest {
    private static final List<List<String>> ROWS = List.of(
            List.of("dist"),
            List.of("cli"),
            List.of("control", "gate"),
            List.of("broker", "capture", "ingest", "merge"),
            List.of("source", "lake", "engine"),
            List.of("core"));
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(ROWS.stream()
                    .flatMap(List::stream)
                    .map(module -> Path.of("..", module, "target", "classes"))
                    .toList());

    @Test
    void modulesImportOnlyFromTheRowsBelow() {
        Architectures.LayeredArchitecture layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
        List<String> above = new ArrayList<>();
        for (List<String> row : ROWS) {
            for (String module : row) {
                layers = layers.layer(module).definedBy("dev.accrete." + module + "..");
                // An engine is a process of its own, which nothing links to.
                layers = above.isEmpty() || row.contains("merge")
                        ? layers.whereLayer(module).mayNotBeAccessedByAnyLayer()
                        : layers.whereLayer(module).mayOnlyBeAccessedByLayers(above.toArray(String[]::new));
            }
            above.addAll(row);
        }
        layers.check(CLASSES);
    }

    @Test
    void coreHasNoEngineAndNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("dev.accrete.core..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache..", "io.debezium..", "java.sql..", "java.nio.file..", "java.nio.channels..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(File.class, Socket.class, ProcessBuilder.class, System.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CLASSES);
    }
}
