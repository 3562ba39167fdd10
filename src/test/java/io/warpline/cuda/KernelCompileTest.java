package io.warpline.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.Nvrtc;
import io.warpline.cuda.driver.Diagnosis;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.SelfTest;
import io.warpline.cuda.linalg.Panels;
import io.warpline.ops.Planner;
import io.warpline.plan.Plan;
import io.warpline.plan.Split;
import io.warpline.tensor.DType;
import io.warpline.testing.Example;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compiles the kernels without a GPU, with whichever of CUDA's two compilers this machine has. */
class KernelCompileTest {
    /** The oldest that every supported compiler takes, and one that takes the paths for newer cards. */
    private static final int OLD_ARCHITECTURE = 75;

    private static final int NEW_ARCHITECTURE = 90;

    /** One of each kind, as the kernels treat the dtypes of a kind alike. */
    private static final List<DType> DTYPES =
            List.of(DType.BOOL, DType.INT32, DType.UINT64, DType.FLOAT16, DType.FLOAT32, DType.COMPLEX128);

    private static final Planner PLANNER = new Planner(CudaBackend.capabilitiesWith(KernelCall.PORTABLE_SHARED_BYTES));

    @TempDir
    Path folder;

    /** bin/test names a folder that lasts. Without one, everything is compiled. */
    private CompiledKernels compiled() {
        return new CompiledKernels(Path.of(System.getProperty("warpline.compiled", folder.toString())));
    }

    private static Set<KernelName> kernelsOf(List<Example> examples, List<DType> dtypes) {
        Set<KernelName> names = new TreeSet<>(Comparator.comparing(KernelName::expression));
        for (Example example : examples) {
            dtypes.stream()
                    .flatMap(dtype -> example.plan(PLANNER, dtype).stream())
                    .flatMap(KernelCompileTest::withStages)
                    .flatMap(plan -> plan.primitives().stream())
                    .forEach(step -> Steps.of(step, step, name -> {
                        names.add(name);
                        return () -> null;
                    }));
        }
        return names;
    }

    /** A plan, and the stages that fold its parts together. */
    private static Stream<Plan> withStages(Plan plan) {
        return Stream.concat(
                Stream.of(plan),
                plan.splits().stream()
                        .filter(Split::isFolded)
                        .flatMap(split ->
                                Stream.of(split.part(1).plan(), split.combine(2).plan())));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "dct | n=# | 2 9",
                "std | ddof=# | # 3",
                "matmul | | # 7, 7 #",
                "topk | k=# | 2000",
                "histogram | bins=# | #",
                "take | | #, #"
            })
    void onlyTheSmallestShapesNeedKernelsOfTheirOwn(String pattern) {
        List<Example> examples = IntStream.rangeClosed(1, 1000)
                .mapToObj(number -> Example.parse(pattern.replace("#", Integer.toString(number))))
                .toList();

        List<Example> extremes = Stream.concat(examples.stream().limit(40), Stream.of(examples.getLast()))
                .toList();

        assertThat(kernelsOf(extremes, List.of(DType.FLOAT64)))
                .isNotEmpty()
                .containsAll(kernelsOf(examples, List.of(DType.FLOAT64)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"svd | | 2 # 5", "qr | | 2 # 9", "solve | | # #, # 1", "solve | | 9 9, 9 #", "eigh | | # #"})
    void aThousandSizesNeedAFewDozenKernels(String pattern) {
        List<Example> examples = IntStream.rangeClosed(1, 1000)
                .mapToObj(number -> Example.parse(pattern.replace("#", Integer.toString(number))))
                .toList();

        assertThat(kernelsOf(examples, List.of(DType.FLOAT64))).hasSizeBetween(1, 60);
    }

    /** Those of every example in these dtypes, and those of the commonest operations in every dtype and size class. */
    private static Set<KernelName> kernelsToCompile(List<DType> dtypes) {
        Stream<String> solves = IntStream.iterate(1, order -> order <= Panels.MAX_ORDER, order -> 4 * order)
                .mapToObj(order -> "solve | | # #, # 2".replace("#", Integer.toString(order)));
        Stream<String> others =
                Stream.of("matmul | | 2 3, 3 4", "fft | norm=ortho | 2 3", "sum | | 3", "sum | | 2000000000");
        Set<KernelName> names = kernelsOf(Example.all(), dtypes);
        names.addAll(kernelsOf(Stream.concat(solves, others).map(Example::parse).toList(), DType.ALL));
        names.add(RegionCopier.KERNEL);
        names.add(SelfTest.KERNEL);
        return names;
    }

    private static Map<String, List<KernelName>> byFile() {
        return kernelsToCompile(DTYPES).stream().collect(Collectors.groupingBy(KernelName::file));
    }

    @Test
    void everyKernelFileIsUsed() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("kernels"))) {
            assertThat(files.filter(Files::isRegularFile)
                            .map(file -> Path.of("kernels").relativize(file).toString()))
                    .containsExactlyInAnyOrderElementsOf(
                            Stream.concat(byFile().keySet().stream(), Nvrtc.HEADERS.stream())
                                    .toList());
        }
    }

    @Test
    void nvccCompilesEveryKernelWithoutWarnings() {
        Optional<Path> nvcc = Stream.of((System.getenv("PATH") + ":/usr/local/cuda/bin").split(":"))
                .map(directory -> Path.of(directory, "nvcc"))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(nvcc.isPresent(), "nvcc is not installed");
        List<String> command = List.of(
                nvcc.get().toString(),
                "-std=c++17",
                "-arch=sm_" + OLD_ARCHITECTURE,
                "-cubin",
                "-Werror=all-warnings",
                "-Ikernels");
        String version = outputOf(List.of(nvcc.get().toString(), "--version"));
        byFile().entrySet().parallelStream().forEach(entry -> {
            String file = entry.getKey();
            String unit = entry.getValue().stream()
                    .map(name -> "(void*) " + name.expression())
                    .collect(Collectors.joining(",\n", "#include \"" + file + "\"\nvoid* instances[] = {", "};\n"));
            compiled()
                    .compileOnce(
                            file,
                            version + command + unit,
                            () -> compile(command, "unit_" + Path.of(file).getFileName(), unit));
        });
    }

    private void compile(List<String> command, String name, String unit) {
        try {
            Path source = Files.writeString(folder.resolve(name), unit);
            outputOf(Stream.concat(command.stream(), Stream.of("-o", source + "bin", source.toString()))
                    .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fails unless the command succeeds. */
    private static String outputOf(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {OLD_ARCHITECTURE, NEW_ARCHITECTURE})
    void nvrtcCompilesEveryKernel(int architecture) throws IOException {
        Optional<Nvrtc> nvrtc = Stream.of(Diagnosis.Release.values())
                .flatMap(release -> Nvrtc.open(release).stream())
                .findFirst();
        assumeTrue(nvrtc.isPresent(), "NVRTC is not installed");
        // The class holds the compiler's options.
        String compiler = nvrtc.get().version() + " sm_" + architecture
                + DigestUtils.sha256Hex(IOUtils.resourceToByteArray("/io/warpline/cuda/compile/Nvrtc.class"));
        // It takes one instance at a time, which is too slow for every example in every dtype.
        kernelsToCompile(List.of(DType.FLOAT32)).parallelStream()
                // These are hundreds of expressions in two templates.
                .filter(name -> architecture == NEW_ARCHITECTURE
                        || !Set.of("elementwise/map.cu", "reduce/reduce.cu").contains(name.file()))
                .forEach(name -> compiled()
                        .compileOnce(
                                name.file(),
                                compiler + name.expression(),
                                () -> assertThat(nvrtc.get()
                                                .compile(name, architecture)
                                                .cubin()
                                                .remaining())
                                        .isPositive()));
    }
}
