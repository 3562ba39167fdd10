package io.warpline;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.warpline");

    private static final String FAMILY = "problem tensor plan graph expand ops";

    private static final String CODEC = "problem tensor plan ops pipeline job wire.bytes";

    private static final String WIRE = "job stream wire wire.record wire.bytes wire.npy wire.json wire.kserve ";

    private static final String SERVICE =
            "service.accounting service.registry service.admission service.background service.streams ";

    private static final String BENEATH_SERVICE = WIRE
            + "problem tensor engine engine.memory engine.schedule store device plan ops ops.catalogue pipeline compiler ";

    private static final String ADAPTER = WIRE + SERVICE
            + "problem tensor service engine engine.memory engine.schedule wire device plan ops ops.catalogue pipeline compiler";

    /** What each package may import. Only {@code app} may import everything. */
    private static final Map<String, String> ALLOWED = Map.ofEntries(
            Map.entry("problem", ""),
            Map.entry("tensor", "problem"),
            Map.entry("plan", "problem tensor"),
            Map.entry("graph", "problem tensor plan"),
            Map.entry("expand", "problem tensor plan graph"),
            Map.entry("ops", "problem tensor plan graph"),
            Map.entry("ops.array", FAMILY),
            Map.entry("ops.index", FAMILY),
            Map.entry("ops.elementwise", FAMILY),
            Map.entry("ops.sort", FAMILY),
            Map.entry("ops.linalg", FAMILY),
            Map.entry("ops.signal", FAMILY),
            Map.entry("ops.reduce", FAMILY + " ops.array ops.linalg"),
            Map.entry(
                    "ops.catalogue",
                    "problem ops ops.array ops.index ops.elementwise ops.sort ops.linalg ops.signal ops.reduce"),
            Map.entry("pipeline", "problem tensor ops"),
            Map.entry("compiler", "problem tensor plan graph expand ops pipeline work compiler.passes compiler.split"),
            Map.entry("compiler.passes", "tensor plan graph work"),
            Map.entry("compiler.split", "tensor plan graph expand compiler.passes"),
            Map.entry("cuda.rewrites", "tensor plan graph expand cuda.driver cuda.fusion cuda.linalg"),
            Map.entry("cuda.codegen", "tensor plan graph cuda.driver cuda.compile cuda.codegen.code cuda.codegen.team"),
            Map.entry("cuda.codegen.code", "tensor plan cuda.driver cuda.compile"),
            Map.entry("cuda.codegen.team", "tensor plan graph cuda.driver cuda.compile cuda.codegen.code"),
            Map.entry(
                    "cuda.fusion",
                    "tensor plan graph work compiler cuda.driver cuda.compile cuda.codegen cuda.codegen.code cuda.codegen.team"),
            Map.entry("job", "problem tensor plan ops pipeline"),
            Map.entry("wire", CODEC + " wire.npy wire.json"),
            Map.entry("stream", "problem tensor job"),
            Map.entry("wire.record", CODEC + " stream wire.json wire.npy"),
            Map.entry("wire.bytes", ""),
            Map.entry("wire.npy", CODEC),
            Map.entry("wire.json", CODEC + " stream"),
            Map.entry("wire.kserve", CODEC + " wire.json"),
            Map.entry("work", "tensor plan"),
            Map.entry("device", "problem tensor plan compiler work"),
            Map.entry(
                    "cuda",
                    "problem tensor device plan compiler expand graph work cuda.rewrites cuda.fusion cuda.driver cuda.compile cuda.library cuda.steps cuda.elementwise cuda.reduce cuda.sort cuda.products cuda.linalg cuda.signal"),
            Map.entry("cuda.driver", "problem tensor device plan"),
            Map.entry("cuda.compile", "problem tensor device plan cuda.driver"),
            Map.entry("cuda.library", "problem tensor device plan work cuda.driver cuda.compile"),
            Map.entry("cuda.steps", "tensor device plan work cuda.driver cuda.compile cuda.library"),
            Map.entry("cuda.elementwise", "tensor device plan work cuda.driver cuda.compile cuda.steps"),
            Map.entry("cuda.reduce", "tensor device plan work cuda.driver cuda.compile cuda.steps"),
            Map.entry("cuda.sort", "tensor device plan work cuda.driver cuda.compile cuda.steps"),
            Map.entry(
                    "cuda.products",
                    "tensor device plan work cuda.driver cuda.compile cuda.library cuda.steps cuda.fusion graph"),
            Map.entry("cuda.signal", "tensor device plan work cuda.driver cuda.compile cuda.library cuda.steps"),
            Map.entry(
                    "cuda.linalg",
                    "tensor device plan work cuda.driver cuda.compile cuda.library cuda.steps cuda.fusion expand graph"),
            Map.entry(
                    "cpu",
                    "tensor device plan compiler expand graph work cpu.runtime cpu.strip cpu.linalg cpu.signal cpu.select"),
            Map.entry("cpu.runtime", "tensor device plan work"),
            Map.entry("cpu.function", "problem tensor plan"),
            Map.entry("cpu.compile", "problem tensor plan cpu.function"),
            Map.entry("cpu.fold", "tensor plan cpu.function"),
            Map.entry("cpu.strip", "tensor device plan cpu.runtime cpu.compile cpu.fold"),
            Map.entry("cpu.linalg", "problem tensor device plan work cpu.runtime cpu.function"),
            Map.entry("cpu.signal", "problem tensor device plan cpu.runtime"),
            Map.entry("cpu.select", "tensor device plan cpu.runtime"),
            Map.entry("engine", "job problem tensor device plan work engine.memory engine.executable engine.schedule"),
            Map.entry("engine.memory", "problem tensor device"),
            Map.entry("engine.executable", "job problem tensor device plan work"),
            Map.entry("engine.schedule", "job problem tensor device plan work engine.memory engine.executable"),
            Map.entry("store", "problem tensor job wire.bytes wire.npy store.sql store.blob"),
            Map.entry("store.sql", "problem"),
            Map.entry("store.blob", "problem wire.bytes"),
            Map.entry("service", BENEATH_SERVICE + SERVICE),
            Map.entry("service.accounting", "problem job device engine.memory engine.schedule"),
            Map.entry("service.registry", BENEATH_SERVICE + "service.accounting"),
            Map.entry("service.admission", BENEATH_SERVICE + "service.accounting service.registry"),
            Map.entry("service.background", BENEATH_SERVICE + SERVICE),
            Map.entry("service.streams", BENEATH_SERVICE + "service.accounting service.registry service.admission"),
            Map.entry("access", "problem"),
            Map.entry("connection", "device"),
            Map.entry(
                    "http",
                    ADAPTER
                            + " connection http.transfer http.auth http.kserve http.streams kafka kafka.replay kafka.streams"),
            Map.entry("http.streams", ADAPTER + " store http.transfer kafka.streams"),
            Map.entry("http.transfer", ADAPTER + " connection"),
            Map.entry("http.auth", ADAPTER + " access connection http.transfer"),
            Map.entry("http.kserve", ADAPTER + " http.transfer"),
            Map.entry("http.status", ADAPTER + " http.transfer"),
            Map.entry("kafka", ADAPTER + " kafka.client kafka.record kafka.consumer kafka.replay"),
            Map.entry("kafka.client", "problem"),
            Map.entry("kafka.streams", ADAPTER + " store kafka.client kafka.record"),
            Map.entry("kafka.record", ADAPTER),
            Map.entry("kafka.consumer", ADAPTER + " kafka.client kafka.record"),
            Map.entry("kafka.replay", "problem kafka.client kafka.record"),
            Map.entry("metrics", ADAPTER));

    @Test
    void packagesImportOnlyWhatTheyMay() {
        ALLOWED.forEach((name, allowed) -> noClasses()
                .that()
                .resideInAPackage("io.warpline." + name)
                .should()
                .dependOnClassesThat(
                        resideInAPackage("io.warpline..").and(resideOutsideOfPackages(packages(name + " " + allowed))))
                .check(SOURCE));
    }

    @Test
    void everyPackageHasARule() {
        classes()
                .should()
                .resideInAnyPackage(packages("app " + String.join(" ", ALLOWED.keySet())))
                .check(SOURCE);
    }

    @Test
    void onlyCudaTouchesJCuda() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.warpline.cuda..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jcuda..")
                .check(SOURCE);
    }

    @Test
    void onlyTheShellTouchesTheFramework() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        packages(
                                "app connection http http.transfer http.auth http.kserve http.status http.streams kafka metrics"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "io.vertx..", "io.netty..", "io.micrometer..", "jakarta..")
                .check(SOURCE);
    }

    private static String[] packages(String names) {
        return Stream.of(names.split(" ")).map(name -> "io.warpline." + name).toArray(String[]::new);
    }
}
