package dev.accrete.system;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.transform.SourceRow;
import java.io.File;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the modules in layers, their packages free of cycles, and each database's name inside its connector. */
class LayersTest {
    private static final List<List<String>> ROWS = List.of(
            List.of("dist"),
            List.of("cli"),
            List.of("control", "gate"),
            List.of("broker", "capture", "ingest", "merge"),
            List.of("plan", "source", "lake", "engine"),
            List.of("core"));
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(ROWS.stream()
                    .flatMap(List::stream)
                    .map(module -> Path.of("..", module, "target", "classes"))
                    .toList());

    /** Each kind of source may have a package of its own name in any module, beside those that are listed here. */
    private static final String[] CONNECTORS = Stream.concat(
                    Stream.of("connectors", "debezium", "shards", "ticdc"),
                    Stream.of(Dialect.values()).map(kind -> kind.inUrl().toString()))
            .map(name -> "dev.accrete.*." + name + "..")
            .toArray(String[]::new);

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
    void packagesHaveNoCycle() {
        slices().matching("dev.accrete.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    /** A switch counts too, since the compiler turns it into reads of the constants. */
    @Test
    void onlyConnectorsNameAKindOfSource() {
        noClasses()
                .that()
                .resideOutsideOfPackages(CONNECTORS)
                .and()
                .doNotBelongToAnyOf(Dialect.class)
                .should()
                .accessFieldWhere(describe(
                        "it is a constant of Dialect",
                        access -> access.getTargetOwner().isEquivalentTo(Dialect.class)))
                .orShould()
                .callMethod(Dialect.class, "valueOf", String.class)
                .because("other code asks a Dialect for a trait or for its part")
                .check(CLASSES);
    }

    /** Generated transforms call SourceRow.asList, which reads PostgreSQL's arrays and so has to stay where it is. */
    @Test
    void onlyConnectorsUseAConnectorsClasses() {
        noClasses()
                .that()
                .resideOutsideOfPackages(CONNECTORS)
                .and()
                .doNotBelongToAnyOf(Dialect.class, SourceRow.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(CONNECTORS)
                .check(CLASSES);
    }

    @Test
    void coreAndThePlannerHaveNoEngineAndNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.accrete.core..", "dev.accrete.plan..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache..", "io.debezium..", "java.sql..", "java.nio.file..", "java.nio.channels..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(File.class, Socket.class, ProcessBuilder.class)
                .orShould()
                .accessTargetWhere(targetOwner(equivalentTo(System.class)).and(not(target(name("arraycopy")))))
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CLASSES);
    }

    @Test
    void thePlannerHasNoThreadLockOrChance() {
        noClasses()
                .that()
                .resideInAPackage("dev.accrete.plan..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("java.util.concurrent..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Clock.class, Random.class)
                .check(CLASSES);
        noMethods()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage("dev.accrete.plan..")
                .should()
                .haveModifier(JavaModifier.SYNCHRONIZED)
                .check(CLASSES);
    }
}
