package io.warpline.device;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.testing.Tensors.reals;
import static io.warpline.testing.Tensors.shape;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.warpline.ops.Integers;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.ItemStatus;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Programs;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Solves, products, transforms and sums against their definitions, on every back end. */
public abstract class BackendContract extends OnBackend {
    private static final List<DType> FLOATS = List.of(DType.FLOAT32, DType.FLOAT64, DType.COMPLEX64, DType.COMPLEX128);

    @ParameterizedTest
    @CsvSource({
        "3 1 1, 3 1 2",
        "37 2 2, 37 2 1",
        "9 3 3, 9 3 4",
        "5 5 5, 5 5 1",
        "7 13 13, 7 13 2",
        "3 31 31, 3 31 3",
        "5 32 32, 5 32 1",
        "3 33 33, 3 33 2",
        "2 130 130, 2 130 3",
        "130 130, 130 2",
        "2 513 513, 2 513 1",
        "2 1 4 4, 3 4 2",
        "2 1 40 40, 3 40 2",
        "3 40 40, 2 1 40 2",
        "40 40, 2 3 40 1",
        "3 4 4, 4 131",
        "2 33 33, 2 33 4100",
        "70000 2 2, 70000 2 1",
        "0 4 4, 0 4 1",
        "2 0 0, 2 0 3",
        "2 4 4, 2 4 0",
        "2 40 40, 2 40 0"
    })
    void solves(String aShape, String bShape) {
        for (DType dtype : FLOATS) {
            Tensor a = random(dtype, aShape);
            Tensor b = random(dtype, bShape);
            Tensor x = one("solve", "rhs=matrix", a, b);
            assertThat(x.type().dtype()).isEqualTo(dtype);
            Reference.assertSolves(a, x, b);
        }
    }

    @Test
    void solvesPastTheGridLimit() {
        Tensor a = random(DType.FLOAT32, "33 33");
        Tensor b = random(DType.FLOAT32, "33 66000");
        Reference.assertSolves(a, one("solve", "", a, b), b);
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 40})
    void solvesMixedDtypesInFortranOrder(int order) {
        Tensor a = Tensors.columnMajor(random(DType.INT16, "3 " + order + " " + order));
        Tensor b = Tensors.columnMajor(random(DType.COMPLEX64, "3 " + order + " 2"));
        Tensor x = one("solve", "", a, b);
        assertThat(x.type()).isEqualTo(new TensorType(DType.COMPLEX128, b.type().shape()));
        Reference.assertSolves(a, x, b);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 32, 33, 512})
    void failsOnlyTheBadItems(int order) {
        for (DType dtype : FLOATS) {
            Tensor a = random(dtype, "5 " + order + " " + order);
            Tensor b = random(dtype, "5 " + order + " 1");
            double[] clean = reals(one("solve", "", a, b));
            long elements = (long) order * order;
            a.data()
                    .asSlice(elements * dtype.sizeBytes(), (long) order * dtype.sizeBytes())
                    .fill((byte) 0);
            Elements.put(a.data(), dtype, 3 * elements - 1, Double.NaN, 0);
            Elements.put(a.data(), dtype, 4 * elements, Double.NEGATIVE_INFINITY, 0);

            List<Tensor> outputs = rig.run("solve", "on_error=nan", a, b);
            Arrays.fill(clean, order, 3 * order, Double.NaN);
            Arrays.fill(clean, 4 * order, 5 * order, Double.NaN);
            assertThat(Arrays.equals(reals(outputs.get(0)), clean))
                    .as("NaN for bad items, and the others unchanged")
                    .isTrue();
            assertThat(reals(outputs.get(1))).containsExactly(0, 1, 3, 0, 3);
            assertThat(assertProblem(() -> rig.run("solve", "", a, b), Code.SINGULAR)
                            .items())
                    .containsExactly(1L, 2L, 4L);
        }
    }

    @Test
    void findsTheFewBadItemsOfALongBatch() {
        long span = ItemStatus.SPAN;
        long batch = 9 * span + 77;
        for (List<Long> bad :
                List.of(List.of(0L), List.of(batch - 1), List.of(2 * span - 1, 2 * span, 5 * span + 13, 9 * span))) {
            Tensor a = random(DType.FLOAT32, batch + " 1 1");
            assertThat(rig.run("inv", "", a)).hasSize(1);
            bad.forEach(item -> Elements.put(a.data(), DType.FLOAT32, item, 0, 0));

            assertThat(assertProblem(() -> rig.run("inv", "", a), Code.SINGULAR).items())
                    .isEqualTo(bad);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1 1, 1 1",
        "5 7, 7 3",
        "9 4 4, 9 4 4",
        "2 1 17 33, 3 33 5",
        "3 5 7, 7 2",
        "5 7, 3 7 2",
        "20 1 20 2 2, 20 1 2 2",
        "70000 2 2, 70000 2 2",
        "2100000 1 1, 1 1",
        "2 2 0, 2 0 3",
        "0 3, 3 2"
    })
    void multiplies(String aShape, String bShape) {
        for (DType dtype : shape(aShape).elementCount() > 1 << 20 ? List.of(DType.FLOAT32) : DType.ALL) {
            Tensor a = random(dtype, aShape);
            Tensor b = Tensors.columnMajor(random(dtype, bShape));
            Tensor product = one("matmul", "", a, b);
            assertThat(product.type().dtype())
                    .isEqualTo(dtype.isInexact() || dtype == DType.BOOL ? dtype : DType.FLOAT64);
            Reference.assertProduct(a, b, product);
        }
    }

    @Test
    void multipliesWithTf32OnRequest() {
        Tensor a = random(DType.FLOAT32, "128 128");
        assertThat(reals(one("matmul", "precision=tf32", a, a)))
                .containsExactly(reals(one("matmul", "", a, a)), within(0.1));
    }

    @ParameterizedTest
    @CsvSource({
        "1, 0, 1",
        "3 2, 1, 2",
        "7 64, 1, 64",
        "3 97, 1, 97",
        "5 6 7, 0, 5",
        "5 6 7, 1, 4",
        "5 6 7, 2, 16",
        "2 0, 1, 3",
        "0 8, 1, 8",
        "70001 2, 1, 2"
    })
    void transforms(String xShape, int axis, int length) {
        for (DType dtype : List.of(DType.FLOAT16, DType.FLOAT32, DType.INT8, DType.COMPLEX64, DType.COMPLEX128)) {
            Tensor x = random(dtype, xShape);
            String arguments = "axis=" + axis + " n=" + length;
            Tensor bins = one("fft", arguments, x);
            assertThat(bins.type().shape().lengths())
                    .isEqualTo(Tensors.with(x.type().shape().lengths(), axis, length));
            Reference.assertTransform(x, axis, 1, bins);
            Tensor fortran = Tensors.columnMajor(x);
            Reference.assertTransform(
                    fortran, axis, 1 / Math.sqrt(length), one("fft", arguments + " norm=ortho", fortran));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "'';none",
                "1;0",
                "3 5 37;none",
                "3 5 37;1",
                "3 5 37;0,2",
                "3 5 37;()",
                "2 3 2 3 2;0,2,4",
                "70001;0",
                "40001 3;0",
                "3 40001;1",
                "1100 70;0",
                "70000 2;1",
                "0 3;0",
                "0 3;1"
            })
    void sums(String xShape, String axes) {
        for (DType dtype : DType.ALL) {
            Tensor x = random(dtype, xShape);
            for (Tensor input : List.of(x, Tensors.columnMajor(x))) {
                Reference.assertSums(input, one("sum", "keepdims=true axis=" + axes, input));
            }
        }
    }

    @Test
    void sumsFollowNumPyAtTheEdges() {
        double infinity = Double.POSITIVE_INFINITY;
        Tensor x = Tensors.of(DType.FLOAT32, "3 2", infinity, 1, infinity, -infinity, Double.NaN, 1);
        assertThat(Arrays.toString(reals(one("sum", "axis=1", x)))).isEqualTo("[Infinity, NaN, NaN]");

        Tensor integers = Tensors.of(DType.INT64, "2", 0, 2);
        Elements.putInteger(integers.data(), DType.INT64, 0, Long.MAX_VALUE);
        assertThat(Elements.integer(one("sum", "", integers).data(), DType.INT64, 0))
                .isEqualTo(Long.MIN_VALUE + 1);

        Tensor flags = new Tensor(new TensorType(DType.BOOL, shape("3")), MemorySegment.ofArray(new byte[] {0, 1, 7}));
        assertThat(reals(one("sum", "", flags))).containsExactly(2);
    }

    /** A concatenation shows every byte of both inputs. An offset of -1 puts some tensors on the heap. The last outgrows a staging buffer. */
    @ParameterizedTest
    @CsvSource({
        "64, 4096, 4096, 0",
        "200, 1, 1001, 0",
        "37, 4097, 0, 0",
        "5, 65536, 13, 0",
        "9, 70001, 12289, 0",
        "256, 300, 20, 0",
        "64, 4100, 4096, -1",
        "600, 40001, 25000, -1"
    })
    void mergedJobsKeepTheirOwnBytesAtAnyAlignment(int count, int first, int second, int leastOffset) {
        rig.smallOffsets = () -> random.nextBoolean() ? 0 : random.nextInt(leastOffset, 17);
        List<List<Tensor>> jobs = Stream.generate(
                        () -> List.of(random(DType.UINT8, "" + first), random(DType.UINT8, "" + second)))
                .limit(count)
                .toList();

        var results = rig.runMerged("concat", "", jobs);

        for (int job = 0; job < count; job++) {
            MemorySegment joined = results.get(job).get().getFirst().data();
            assertThat(joined.asSlice(0, first)
                            .mismatch(jobs.get(job).getFirst().data()))
                    .isNegative();
            assertThat(joined.asSlice(first).mismatch(jobs.get(job).getLast().data()))
                    .isNegative();
        }
    }

    /** Each tensor counts as small, and together they are several times a lane's staging buffer. They lie on the heap, or are pinned. */
    @ParameterizedTest
    @ValueSource(ints = {-1, 0})
    void aThousandInputsAndOutputsKeepTheirOwnBytes(int offset) {
        rig.smallOffsets = () -> offset;
        List<Integer> numbers =
                IntStream.range(0, PipelineDefinition.MAX_OUTPUTS).boxed().toList();
        List<Tensor> inputs = numbers.stream()
                .map(number -> random(DType.FLOAT64, "" + (8192 - 7 * number)))
                .toList();
        PipelineDefinition wide = new PipelineDefinition(
                "wide",
                "",
                numbers.stream()
                        .map(number -> new PipelineDefinition.Input("x" + number, null, null))
                        .toList(),
                Map.of(),
                numbers.stream()
                        .map(number -> new PipelineDefinition.Step(
                                "s" + number,
                                "negative",
                                Map.of("x", new PipelineDefinition.Reference("x" + number)),
                                false,
                                Map.of()))
                        .toList(),
                numbers.stream()
                        .map(number -> new PipelineDefinition.Output("y" + number, "s" + number))
                        .toList(),
                0,
                Integers.GUARDED);
        BoundPlan bound = rig.planner.plan(
                Programs.link(wide, Collections.nCopies(numbers.size(), Catalogue.find("negative"))),
                Map.of(),
                LaneRig.typesOf(inputs, -1));

        List<Tensor> outputs = rig.runMerged(bound.plan(), List.of(LaneRig.fed(bound, inputs)))
                .getFirst()
                .get();

        assertThat(numbers)
                .allMatch(number -> Arrays.equals(
                        reals(outputs.get(number)),
                        DoubleStream.of(reals(inputs.get(number)))
                                .map(value -> -value)
                                .toArray()));
    }

    private Tensor random(DType dtype, String lengths) {
        return Tensors.random(random, dtype, shape(lengths));
    }

    private Tensor one(String op, String arguments, Tensor... inputs) {
        return rig.run(op, arguments, inputs).getFirst();
    }
}
