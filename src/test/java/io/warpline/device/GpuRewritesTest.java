package io.warpline.device;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Capabilities;
import io.warpline.cpu.CpuBackend;
import io.warpline.pipeline.Pipeline;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Plan;
import io.warpline.plan.PlanPrinter;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Example;
import io.warpline.testing.GpuRewrites;
import io.warpline.testing.Programs;
import io.warpline.testing.Tensors;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rewrites that only a GPU asks for, computed on the CPU and compared with the plain ones. */
class GpuRewritesTest extends OnBackend {
    private static final int ORDER = 40;

    @AutoClose
    private final Backend plainBackend = cpu();

    private record AskingAsAGpu(Backend cpu) implements Backend {
        @Override
        public Capabilities capabilities() {
            return GpuRewrites.before(cpu.capabilities());
        }

        @Override
        public List<Device> devices() {
            return cpu.devices();
        }

        @Override
        public MemorySource hostMemory() {
            return cpu.hostMemory();
        }

        @Override
        public void close() {
            cpu.close();
        }
    }

    /** Symmetric matrices, of the kinds that cuSOLVER cannot take as they are. */
    enum Entries {
        REPEATED((_, _) -> 1),
        TINY((row, column) -> row.equals(column) ? 1 + row : (row + column) % 3 == 0 ? 1e-160 : 0.5),
        GRADED((row, column) -> Math.pow(0.25, (double) (row + column)) * (row.equals(column) ? 2 : 1));

        @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
        private final ToDoubleBiFunction<Integer, Integer> entry;

        Entries(ToDoubleBiFunction<Integer, Integer> entry) {
            this.entry = entry;
        }

        Tensor matrix(DType dtype) {
            Tensor matrix = Tensors.zeros(dtype, Shape.of(ORDER, ORDER));
            for (int index = 0; index < ORDER * ORDER; index++) {
                Elements.put(matrix.data(), dtype, index, entry.applyAsDouble(index / ORDER, index % ORDER), 0);
            }
            return matrix;
        }
    }

    private static Backend cpu() {
        return new CpuBackend(1, 1L << 30, 1L << 28);
    }

    @Override
    protected Backend open(Path scratch) {
        return new AskingAsAGpu(cpu());
    }

    @ParameterizedTest
    @ValueSource(strings = {"constant", "edge", "reflect", "symmetric", "wrap"})
    void anySliceOfAPaddedArrayIsThatOfThePlainOne(String mode) {
        List<Tensor> inputs = List.of(Tensors.random(random, DType.FLOAT32, Shape.of(3, 4)));
        try (LaneRig plain = new LaneRig(plainBackend)) {
            for (int round = 0; round < 30; round++) {
                String key = Stream.generate(() -> random.nextInt(16))
                        .limit(2)
                        .map(start -> start + ":" + (start + 1 + random.nextInt(9)))
                        .collect(joining(","));
                Pipeline pipeline = Programs.parse("v = pad(x) before=7 mode=" + mode + "\ny = index(v) key=" + key, 1);
                List<byte[]> both = Stream.of(rig, plain)
                        .map(lane -> {
                            BoundPlan bound = lane.planner.plan(pipeline, Map.of(), LaneRig.typesOf(inputs, -1));
                            return Tensors.bytes(lane.runMerged(bound.plan(), List.of(LaneRig.fed(bound, inputs)))
                                    .getFirst()
                                    .get()
                                    .getFirst());
                        })
                        .toList();

                assertThat(both.getFirst()).as(key).isEqualTo(both.getLast());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "fft | | 3 37",
                "fft | | 2 10007",
                "fft | n=110 axis=0 norm=ortho | 70 3",
                "ifft | n=65 | 2 90",
                "rfft | | 3 130",
                "irfft | n=77 | 3 39",
                "hfft | n=66 | 2 20",
                "ihfft | | 2 47",
                "fft2 | | 2 33 39",
                "irfftn | s=34,38 axes=0,1 | 34 20",
                "dct | | 3 50",
                "idct | norm=ortho | 3 51"
            })
    void bluesteinsMethodGivesThePlainTransform(String line) {
        Example example = Example.parse(line);
        try (LaneRig plain = new LaneRig(plainBackend)) {
            for (DType dtype : example.takenOf(List.of(DType.FLOAT32, DType.FLOAT64, DType.COMPLEX128))) {
                assertThat(lengthsOf(example.plan(plain.planner, dtype).orElseThrow()))
                        .anyMatch(length -> !Primitive.Fft.isCommon(length));
                assertThat(lengthsOf(example.plan(rig.planner, dtype).orElseThrow()))
                        .isNotEmpty()
                        .allMatch(Primitive.Fft::isCommon);

                Tensor x = example.inputs(random, dtype).getFirst();
                String op = example.operation().name();
                Reference.assertAlike(rig.run(op, example.params(), x), plain.run(op, example.params(), x), 32, true);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "idctn | axes=1,2 norm=ortho | 3 8 8",
                "dctn | axes=2,1 | 3 8 8",
                "ifft | norm=ortho | 3 128",
                "fft2 | | 128 128",
                "matmul | | 300 1 2 2, 1 300 2 2",
                "fftconvolve | axes=1 | 3 70, 1 9"
            })
    void theOtherRewritesGiveThePlainAnswer(String line) {
        Example example = Example.parse(line);
        try (LaneRig plain = new LaneRig(plainBackend)) {
            Tensor[] inputs = example.inputs(random, DType.FLOAT64).toArray(Tensor[]::new);
            String op = example.operation().name();
            Reference.assertAlike(
                    rig.run(op, example.params(), inputs), plain.run(op, example.params(), inputs), 32, true);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "fft | | 30 19845",
                "ifft | axis=0 norm=ortho | 19845 30",
                "rfft | | 30 44100",
                "rfft | | 60 19845",
                "irfft | | 30 22051",
                "matmul | | 32 40007, 40007 30",
                "matmul | | 2 24 32768, 32768 64",
                "concat | axis=1 | 700000 1, 700000 2, 700000 1, 700000 1, 700000 3",
                "stack | axis=-1 | 2200000, 2200000",
                "sum | axis=1 | 2200000 1 2",
                "argmin | axis=1 | 2200000 1",
                "argmax | axis=0 | 3 2200000",
                "mean | axis=0 | 2 2200000",
                "min | axis=1,2 | 2200000 4 1 2",
                "svdvals | | 2 50 50",
                "pinv | | 90 66",
                "pinv | | 2 52 70"
            })
    void soDoThoseOfLargeArrays(String line) {
        Example example = Example.parse(line);
        try (LaneRig plain = new LaneRig(plainBackend)) {
            for (DType dtype : example.takenOf(List.of(DType.FLOAT32, DType.FLOAT64))) {
                Tensor[] inputs = example.inputs(random, dtype).toArray(Tensor[]::new);
                String op = example.operation().name();

                assertThat(PlanPrinter.print(example.plan(rig.planner, dtype).orElseThrow()))
                        .isNotEqualTo(PlanPrinter.print(
                                example.plan(plain.planner, dtype).orElseThrow()));
                Reference.assertAlike(
                        rig.run(op, example.params(), inputs), plain.run(op, example.params(), inputs), 200, true);
            }
        }
    }

    /** Any other sign would differ by far more. The shapes lie at the edges of one block, of two, and of a further level. */
    @ParameterizedTest
    @ValueSource(strings = {"1025 1", "2 1026 3", "2 1 3 2051 2", "513 35", "6000 48", "513 64", "577 64", "3000 64"})
    void aTallMatrixHasThePlainFactors(String shape) {
        try (LaneRig plain = new LaneRig(plainBackend)) {
            for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64, DType.COMPLEX128)) {
                Tensor a = Tensors.random(random, dtype, Tensors.shape(shape));
                assertThat(Example.parse("qr | | " + shape)
                                .plan(rig.planner, dtype)
                                .orElseThrow()
                                .primitives())
                        .filteredOn(Primitive.Qr.class::isInstance)
                        .hasSizeGreaterThan(1);

                Reference.assertAlike(rig.run("qr", "", a), plain.run("qr", "", a), 200, true);
            }
        }
    }

    /** LAPACK reflects no column that has only zeros beneath the diagonal, and so keeps its sign. */
    @Test
    void aTallTriangleIsItsOwnR() {
        Tensor a = Tensors.of(DType.FLOAT64, "3000 2", 2, 3, 0, -5);

        assertThat(Tensors.reals(rig.run("qr", "", a).get(1))).containsExactly(2, 3, 0, -5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2 65 8", "2 1100 3", "20 700", "3000 64"})
    void aTallMatrixHasThePlainSingularValuesAndInverse(String shape) {
        try (LaneRig plain = new LaneRig(plainBackend)) {
            for (DType dtype : List.of(DType.FLOAT32, DType.COMPLEX128)) {
                Tensor a = Tensors.random(random, dtype, Tensors.shape(shape));
                for (String op : List.of("svdvals", "pinv")) {
                    Reference.assertAlike(rig.run(op, "", a), plain.run(op, "", a), 200, true);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void rougheningMovesNoEigenvalueOrVectorByMoreThanRounding(Entries entries) {
        try (LaneRig plain = new LaneRig(plainBackend)) {
            for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64, DType.COMPLEX128)) {
                Tensor a = entries.matrix(dtype);
                List<Tensor> found = rig.run("eigh", "", a);
                Reference.assertAlike(found.subList(0, 1), plain.run("eigvalsh", "", a), 32, true);
                Reference.assertAlike(
                        plain.run("matmul", "", a, found.get(1)),
                        plain.run("multiply", "", found.get(1), found.get(0)),
                        4 * ORDER,
                        true);
            }
        }
    }

    /** Both sides give LAPACK the same doubles but for the roughening, so nothing else can change a bit. */
    @Test
    void repeatedEntriesAreRoughened() {
        Tensor ones = Entries.REPEATED.matrix(DType.FLOAT64);
        try (LaneRig plain = new LaneRig(plainBackend)) {
            assertThat(Tensors.reals(rig.run("eigh", "", ones).getFirst()))
                    .isNotEqualTo(Tensors.reals(plain.run("eigh", "", ones).getFirst()));
        }
    }

    private static Stream<Long> lengthsOf(Plan plan) {
        return plan.primitives().stream()
                .flatMap(step -> step instanceof Primitive.Fft fft ? Stream.of(fft.length()) : Stream.empty());
    }
}
