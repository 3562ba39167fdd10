package io.warpline.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.compiler.Planner;
import io.warpline.cuda.compile.KernelChoice;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.KernelSources;
import io.warpline.cuda.compile.Nvrtc;
import io.warpline.cuda.driver.Diagnosis;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.library.SelfTest;
import io.warpline.cuda.linalg.Panels;
import io.warpline.cuda.steps.Step;
import io.warpline.device.LargeMapContract;
import io.warpline.plan.FusedCode;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
import io.warpline.tensor.DType;
import io.warpline.testing.Cards;
import io.warpline.testing.Example;
import io.warpline.testing.FusedProgram;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

    private static final Planner PLANNER = new Planner(CudaBackend.capabilitiesOf(Cards.H100));

    @TempDir
    Path folder;

    /** bin/test names a folder that lasts. Without one, everything is compiled. */
    private CompiledKernels compiled() {
        return new CompiledKernels(Path.of(System.getProperty("warpline.compiled", folder.toString())));
    }

    /** A fused kernel is written for the sizes of its card. */
    private static Planner plannerFor(int architecture) {
        return architecture == OLD_ARCHITECTURE ? new Planner(CudaBackend.capabilitiesOf(Cards.T4)) : PLANNER;
    }

    private static Stream<Plan> plansOf(Planner planner, List<Example> examples, List<DType> dtypes) {
        return examples.stream()
                .flatMap(example -> dtypes.stream().flatMap(dtype -> example.plan(planner, dtype).stream()))
                .flatMap(KernelCompileTest::withStages);
    }

    private static Set<KernelName> kernelsOf(List<Example> examples, List<DType> dtypes) {
        Set<KernelName> names = new HashSet<>();
        plansOf(PLANNER, examples, dtypes)
                .flatMap(plan -> plan.primitives().stream())
                .forEach(step -> Steps.of(step, step, name -> {
                    names.add(name);
                    return () -> null;
                }));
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
                "sort | | 3 #",
                "searchsorted | | #, #",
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
    private static RecordedCalls callsToCompile(int architecture, List<DType> dtypes) {
        Planner planner = plannerFor(architecture);
        Stream<String> solves = IntStream.iterate(1, order -> order <= Panels.MAX_ORDER, order -> 4 * order)
                .mapToObj(order -> "solve | | # #, # 2".replace("#", Integer.toString(order)));
        Stream<String> others = Stream.of(
                "matmul | | 2 3, 3 4",
                "fft | norm=ortho | 2 3",
                "sum | | 3",
                "sum | | 2000000000",
                "cholesky | | 4 600 600");
        RecordedCalls calls = new RecordedCalls();
        plansOf(planner, Example.all(), dtypes).forEach(calls::run);
        plansOf(planner, Stream.concat(solves, others).map(Example::parse).toList(), DType.ALL)
                .forEach(calls::run);
        LargeMapContract.layouts()
                .forEach(layout -> Stream.of(DType.UINT8, DType.FLOAT32, DType.COMPLEX128)
                        .forEach(dtype -> calls.run(
                                LargeMapContract.planOf(planner, layout, dtype).plan())));
        calls.run(LoopPlansTest.planOf("a = sin(x); b = add(y, a); c = sum(b)"));
        calls.run(LoopPlansTest.planOf("a = sin(x); b = add(y, a); c = sin(z)"));
        calls.argumentsOf.put(RegionCopier.KERNEL, Set.of());
        calls.argumentsOf.put(StatusCopier.KERNEL, Set.of());
        calls.argumentsOf.put(SelfTest.KERNEL, Set.of());
        return calls;
    }

    private static Map<String, List<KernelName>> byFile(RecordedCalls calls) {
        return calls.argumentsOf.keySet().stream().collect(Collectors.groupingBy(KernelName::file));
    }

    @Test
    void everyExampleCanRunBeforeItsFormulasAreCompiled() {
        List<KernelName> awaited = new ArrayList<>();
        Set<KernelName> standIns = new HashSet<>();
        Step.KernelSource source = new Step.KernelSource() {
            @Override
            public Kernel get(KernelName name) {
                awaited.add(name);
                return () -> null;
            }

            @Override
            public KernelChoice getEither(KernelName own, KernelName standIn) {
                standIns.add(standIn);
                return new KernelChoice(() -> null, () -> null);
            }
        };

        plansOf(PLANNER, Example.all(), DType.ALL)
                .flatMap(plan -> plan.primitives().stream())
                .forEach(step -> Steps.of(step, step, source));

        // A transform or a small solve has a kernel for its size, and no general one.
        assertThat(awaited)
                .filteredOn(name -> !name.definitions().isEmpty())
                .extracting(KernelName::file)
                .containsOnly("fused/fused.cu");
        assertThat(standIns).containsExactlyInAnyOrderElementsOf(Steps.STAND_INS);
    }

    @Test
    void everyKernelFileIsUsed() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("kernels"))) {
            assertThat(files.filter(Files::isRegularFile)
                            .map(file -> Path.of("kernels").relativize(file).toString()))
                    .containsExactlyInAnyOrderElementsOf(
                            byFile(callsToCompile(NEW_ARCHITECTURE, DTYPES)).keySet().stream()
                                    .flatMap(file -> Stream.concat(
                                            Stream.of(file), KernelSources.of(file).headers().keySet().stream()))
                                    .distinct()
                                    .toList());
        }
    }

    @Test
    void nvccCompilesEveryKernelWithoutWarningsAndFindsItsArgumentsRight() throws IOException {
        Optional<Path> nvcc = Stream.of((System.getenv("PATH") + ":/usr/local/cuda/bin").split(":"))
                .map(directory -> Path.of(directory, "nvcc"))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(nvcc.isPresent(), "nvcc is not installed");
        List<String> command = List.of(
                nvcc.get().toString(), "-arch=sm_" + OLD_ARCHITECTURE, "-cubin", "-Werror=all-warnings", "-Ikernels");
        String version = outputOf(List.of(nvcc.get().toString(), "--version"));
        RecordedCalls calls = callsToCompile(OLD_ARCHITECTURE, DTYPES);
        String checks = Files.readString(Path.of("src/test/resources/cuda/arguments.cuh"));
        byFile(calls).entrySet().parallelStream().forEach(entry -> {
            String file = entry.getKey();
            List<KernelName> names = entry.getValue();
            String unit = IntStream.range(0, names.size())
                    .mapToObj(index ->
                            "namespace instance" + index + " {\n" + instanceOf(names.get(index), calls) + "}\n")
                    .collect(Collectors.joining("", "#include \"" + file + "\"\n" + checks, ""));
            List<String> withOptions = Stream.concat(command.stream(), KernelSources.of(file).options().stream())
                    .toList();
            compiled()
                    .compileOnce(
                            file,
                            version + command + unit,
                            () -> compile(withOptions, "unit_" + Path.of(file).getFileName(), unit));
        });
    }

    private static String instanceOf(KernelName name, RecordedCalls calls) {
        return requireNonNull(calls.argumentsOf.get(name)).stream()
                .map(sizes -> "static_assert(%s((decltype(&%s)) nullptr));%n"
                        .formatted(KernelName.instance("takes", sizes.toArray()), name.expression()))
                .sorted()
                .collect(Collectors.joining(
                        "", name.definitions() + "void* kernel = (void*) " + name.expression() + ";\n", ""));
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
    void nvrtcCompilesEveryKindOfFusedKernel(int architecture) {
        Planner planner = plannerFor(architecture);
        List<Plan> plans = FusedProgram.all().stream()
                .map(program -> program.plan(planner, DType.FLOAT32))
                .toList();
        RecordedCalls calls = new RecordedCalls();
        plans.forEach(calls::run);

        assertThat(plans.stream()
                        .flatMap(plan -> plan.primitives().stream())
                        .flatMap(step -> step instanceof Primitive.Fused fused
                                ? Stream.of(fused.code().kind())
                                : Stream.empty()))
                .containsOnly(FusedCode.Kind.values());
        compileWithNvrtc(requireNonNull(byFile(calls).get("fused/fused.cu")).stream(), architecture);
    }

    @ParameterizedTest
    @ValueSource(ints = {OLD_ARCHITECTURE, NEW_ARCHITECTURE})
    void nvrtcCompilesEveryKernel(int architecture) {
        // It takes one instance at a time, which is too slow for every example in every dtype.
        Stream<KernelName> names = callsToCompile(architecture, List.of(DType.FLOAT32)).argumentsOf.keySet().stream()
                // nvcc compiles these for the old card, and they take seconds each.
                .filter(name -> architecture == NEW_ARCHITECTURE || !Steps.STAND_INS.contains(name))
                // These are hundreds of formulas in two templates.
                .filter(name -> architecture == NEW_ARCHITECTURE
                        || !Set.of("elementwise/map.cu", "reduce/reduce.cu").contains(name.file()));
        compileWithNvrtc(names, architecture);
    }

    private void compileWithNvrtc(Stream<KernelName> names, int architecture) {
        Optional<Nvrtc> nvrtc = Stream.of(Diagnosis.Release.values())
                .flatMap(release -> Nvrtc.open(release).stream())
                .findFirst();
        assumeTrue(nvrtc.isPresent(), "NVRTC is not installed");
        String compiler = nvrtc.get().version() + Nvrtc.options(architecture);
        names.toList().parallelStream()
                .forEach(name -> compiled()
                        .compileOnce(
                                name.file(),
                                compiler + name,
                                () -> assertThat(nvrtc.get()
                                                .compile(name, architecture)
                                                .cubin()
                                                .remaining())
                                        .isPositive()));
    }
}
