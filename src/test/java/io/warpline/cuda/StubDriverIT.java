package io.warpline.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.warpline.cuda.driver.Diagnosis;
import io.warpline.cuda.driver.NativeLibraries;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Bodies;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged service on {@code stub.c}, for the cards and the failures that no test machine has. Only {@code CUDA_HOME} leads to it. */
class StubDriverIT {
    private static final int DEVICE_LOST = 70;
    private static final byte[] VECTOR = "{\"x\": [1.5, 2]}".getBytes(UTF_8);
    private static final byte[] MATRICES = Bodies.npy(
            Tensors.zeros(DType.FLOAT32, Shape.of(128, 128)), Tensors.zeros(DType.FLOAT32, Shape.of(128, 128)));

    @TempDir
    static Path toolkit;

    @TempDir
    Path folder;

    @BeforeAll
    static void build() throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/cc")), "No C compiler is installed");
        assumeTrue(
                Stream.of(NativeLibraries.DRIVER, "libnvrtc.so.12", "libnvrtc.so.13")
                        .noneMatch(StubDriverIT::isKnownToTheLoader),
                "The real CUDA would be loaded instead");
        Path lib = Files.createDirectory(toolkit.resolve("lib64"));
        for (Diagnosis.Release release : Diagnosis.Release.values()) {
            Path object = toolkit.resolve(release + ".o");
            cc("-c", "-fPIC", "-DRELEASE=" + release.major, "-o", object.toString(), "src/test/resources/cuda/stub.c");
            for (String name : List.of(
                    NativeLibraries.DRIVER,
                    release.cublas(),
                    release.cufft(),
                    release.cusolver(),
                    release.nvrtc(),
                    "libnvrtc-builtins.so." + release.major + ".0")) {
                cc("-shared", "-Wl,-soname," + name, "-o", lib.resolve(name).toString(), object.toString());
            }
        }
    }

    @BeforeEach
    void nothingFails() throws IOException {
        fail("");
    }

    @Test
    void theReleaseSuitsTheCardsAndEveryUsableCardIsUsed() throws Exception {
        try (RunningService service = start("STUB_CARDS=61,70,90x,90m")) {
            JsonNode devices = service.get("/v1/devices").ok().json().get("devices");

            assertThat(devices.findValuesAsText("id")).containsExactly("gpu:1", "gpu:3");
            assertThat(devices.findValuesAsText("nvrtc")).containsOnly("12.0");
            assertThat(devices.findValuesAsText("uuid"))
                    .containsExactly(
                            "GPU-11111111-1111-1111-1111-111111111111", "MIG-abababab-abab-abab-abab-abababababab");
            assertThat(service.log()).contains("gpu:0 (Stub, compute capability 6.1)", "gpu:2 cannot be opened");
            service.post("/v1/ops/negative", VECTOR).ok();
        }
    }

    /** It is tried with ever new dtypes, in case the interpreting kernels have not been loaded yet. */
    @Test
    void aNewFormulaRunsWhileTheCompilerHangs() throws Exception {
        try (RunningService service = start("STUB_CARDS=90")) {
            service.get("/q/health/ready").ok();
            Iterator<String> dtypes = Stream.generate(DType.LABELS::stream)
                    .limit(20)
                    .flatMap(labels -> labels)
                    .iterator();
            Awaitility.await().untilAsserted(() -> {
                fail("nvrtcCompileProgram -1");
                try {
                    service.post("/v1/ops/astype?timeout=2&dtype=" + dtypes.next(), VECTOR)
                            .ok();
                    service.post("/v1/ops/log10?timeout=0.2", VECTOR, "Prefer", "compiled")
                            .assertProblem(504, "deadline-exceeded", "");
                } finally {
                    fail("");
                }
            });

            service.post("/v1/ops/log10", VECTOR, "Prefer", "compiled").ok();
        }
    }

    /** A thread inherits its priority, and the background compiler is the first to use the loader. */
    @Test
    void onlyTheBackgroundCompilersHaveALowPriority() throws Exception {
        try (RunningService service = start("STUB_CARDS=90")) {
            service.post("/v1/ops/negative", VECTOR).ok();
            Path process = Path.of("/proc/" + service.process().pid());
            int usual = nicenessOf(process);
            assumeTrue(usual < 10, "The tests have a low priority themselves");

            Awaitility.await()
                    .until(() -> FileUtils.listFiles(folder.resolve("kernels").toFile(), new String[] {"gz"}, true)
                                    .size()
                            > Steps.STAND_INS.size());

            // A thread may end while they are read.
            List<String> others = Awaitility.await()
                    .ignoreExceptions()
                    .until(() -> threadsWithout(usual, process), names -> !names.isEmpty());

            assertThat(others).containsOnly("cuda-background");
        }
    }

    @Test
    void aCardThatIsNamedMustBeUsable() throws Exception {
        try (RunningService service = start("STUB_CARDS=61,90 WARPLINE_DEVICES=0,1")) {
            assertThat(service.exitCode()).isEqualTo(1);
            assertThat(service.log()).contains("Use a card of 7.0 or newer");
        }
    }

    @Test
    void aServiceThatCannotCompileDoesNotStart() throws Exception {
        fail("nvrtcCompileProgram 7");
        try (RunningService service = start("STUB_CARDS=90")) {
            Awaitility.await()
                    .until(() -> !service.process().isAlive() || service.log().contains("Listening on"));
            assertThat(service.log()).contains("NVRTC 13.0 cannot compile", "failed to open libnvrtc-builtins");
            assertThat(service.exitCode()).isEqualTo(1);
        }
    }

    @Test
    void acceptedJobsOutliveACardThatFallsOffTheBusAndThenALibraryThatBreaks() throws Exception {
        String settings = "STUB_CARDS=90 WARPLINE_DATA_DIR=" + folder.resolve("data");
        List<String> jobs;
        try (RunningService service = start(settings)) {
            service.post("/v1/ops/negative", VECTOR).ok();
            fail("cuLaunchKernel -1");
            jobs = Stream.generate(() -> service.submit("/v1/ops/negative", VECTOR))
                    .limit(20)
                    .toList();
            fail("cu[[:upper:]]* 999");
            assertLost(service, jobs.getFirst(), "CUDA_ERROR_UNKNOWN");
        }
        fail("");
        String job;
        try (RunningService service = start(settings)) {
            jobs.forEach(each -> service.resultOf(each).ok());

            fail("cublasGemmStridedBatchedEx 13");
            service.resultOf(service.submit("/v1/ops/matmul", MATRICES)).assertProblem(500, "internal", "");
            service.post("/v1/ops/negative", VECTOR).ok();
            service.get("/q/health/live").ok();

            fail("cublas* -1");
            job = service.submit("/v1/ops/matmul", MATRICES);
            fail("cublas* 13");
            assertLost(service, job, "returned status 13");
        }
        fail("");
        try (RunningService service = start(settings)) {
            service.resultOf(job).ok();
        }
    }

    /** The probes fail for only three seconds before the process ends, so the log stands in for them. */
    private static void assertLost(RunningService service, String job, String cause) throws InterruptedException {
        Awaitility.await()
                .ignoreExceptions()
                .until(() -> service.log().contains("unusable")
                        || service.stateOf(job).equals("failed"));
        assertThat(service.log()).contains("The devices are unusable", cause);
        assertThat(service.exitCode()).isEqualTo(DEVICE_LOST);
    }

    private static List<String> threadsWithout(int niceness, Path process) throws IOException {
        try (Stream<Path> threads = Files.list(process.resolve("task"))) {
            return threads.filter(thread -> nicenessOf(thread) != niceness)
                    .map(thread -> contentOf(thread.resolve("comm").toFile()).strip())
                    .toList();
        }
    }

    private static int nicenessOf(Path task) {
        String stat = contentOf(task.resolve("stat").toFile());
        return Integer.parseInt(stat.substring(stat.lastIndexOf(')')).split(" ", -1)[17]);
    }

    private RunningService start(String settings) throws IOException {
        ProcessBuilder command = RunningService.command("512m");
        command.environment().put("WARPLINE_DEVICES", "auto");
        command.environment().put("CUDA_HOME", toolkit.toString());
        command.environment().put("STUB_FAULTS", folder.resolve("faults").toString());
        command.environment()
                .put("WARPLINE_KERNEL_CACHE", folder.resolve("kernels").toString());
        return new RunningService(command, settings);
    }

    private void fail(String faults) throws IOException {
        Files.move(
                Files.writeString(folder.resolve("next"), faults),
                folder.resolve("faults"),
                StandardCopyOption.ATOMIC_MOVE);
    }

    private static boolean isKnownToTheLoader(String library) {
        try (Arena arena = Arena.ofConfined()) {
            var _ = SymbolLookup.libraryLookup(library, arena);
            return true;
        } catch (IllegalArgumentException unknown) {
            return false;
        }
    }

    private static void cc(String... arguments) throws IOException, InterruptedException {
        Process compiler = new ProcessBuilder(Stream.concat(Stream.of("/usr/bin/cc"), Stream.of(arguments))
                        .toList())
                .redirectErrorStream(true)
                .start();
        String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.waitFor()).as(output).isZero();
    }
}
