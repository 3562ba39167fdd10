package io.warpline.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.ops.Capabilities;
import io.warpline.ops.Catalogue;
import io.warpline.ops.Planner;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the kernels without a GPU, with whichever of CUDA's two compilers this machine has. */
class KernelCompileTest {
    private static final int ARCHITECTURE = 80;

    /** Every instance that some operation asks for, on some dtype. */
    private static Set<KernelName> everyKernel() {
        Set<KernelName> names = new TreeSet<>(Comparator.comparing(KernelName::expression));
        Planner planner = new Planner(new Capabilities(DirectSolveStep.MAX_ORDER, true));
        for (DType dtype : DType.ALL) {
            BiConsumer<String, List<String>> collect = (call, shapes) -> planner.plan(
                            Catalogue.find(StringUtils.substringBefore(call, " ")),
                            Tensors.arguments(call),
                            shapes.stream()
                                    .map(lengths -> new TensorType(dtype, Tensors.shape(lengths), true))
                                    .toList())
                    .steps()
                    .forEach(step -> Step.of(step, name -> {
                        names.add(name);
                        return () -> null;
                    }));
            for (int order = 1; order <= 2 * DirectSolveStep.MAX_ORDER; order *= 2) {
                collect.accept("solve", List.of(order + " " + order, order + " 2"));
            }
            collect.accept("matmul", List.of("2 3", "3 4"));
            collect.accept("fft norm=ortho", List.of("2 3"));
            collect.accept("sum", List.of("3"));
            collect.accept("sum", List.of("2000000000"));
        }
        return names;
    }

    private static Map<String, List<KernelName>> byFile() {
        return everyKernel().stream().collect(Collectors.groupingBy(KernelName::file));
    }

    @Test
    void everyKernelFileIsUsed() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("kernels"))) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .containsExactlyInAnyOrderElementsOf(
                            Stream.concat(byFile().keySet().stream(), Nvrtc.HEADERS.stream())
                                    .toList());
        }
    }

    @Test
    void nvccCompilesEveryKernelWithoutWarnings(@TempDir Path folder) throws Exception {
        Optional<Path> nvcc = Stream.of((System.getenv("PATH") + ":/usr/local/cuda/bin").split(":"))
                .map(directory -> Path.of(directory, "nvcc"))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(nvcc.isPresent(), "nvcc is not installed");
        for (Map.Entry<String, List<KernelName>> file : byFile().entrySet()) {
            Path unit = Files.writeString(
                    folder.resolve("unit.cu"),
                    file.getValue().stream()
                            .map(name -> "(void*) " + name.expression())
                            .collect(Collectors.joining(
                                    ",\n", "#include \"" + file.getKey() + "\"\nvoid* instances[] = {", "};\n")));
            Process compiler = new ProcessBuilder(
                            nvcc.get().toString(),
                            "-std=c++17",
                            "-arch=sm_" + ARCHITECTURE,
                            "-cubin",
                            "-Werror=all-warnings",
                            "-Ikernels",
                            "-o",
                            folder.resolve("unit.cubin").toString(),
                            unit.toString())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
            assertThat(compiler.waitFor()).as(output).isZero();
        }
    }

    @Test
    void nvrtcCompilesEveryKernel() {
        Optional<Nvrtc> nvrtc = Stream.of(Diagnosis.Release.values())
                .flatMap(release -> Installation.open(release.nvrtc()).stream())
                .map(Nvrtc::new)
                .findFirst();
        assumeTrue(nvrtc.isPresent(), "NVRTC is not installed");
        everyKernel().parallelStream()
                .forEach(name -> assertThat(
                                nvrtc.get().compile(name, ARCHITECTURE).cubin().remaining())
                        .isPositive());
    }
}
