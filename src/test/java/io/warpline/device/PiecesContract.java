package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.pipeline.InputType;
import io.warpline.plan.Plan;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Example;
import io.warpline.testing.ForEachExample;
import io.warpline.testing.Tensors;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that runs in pieces gives the answer of one that runs whole, on every back end. */
public abstract class PiecesContract extends OnBackend {
    /** It divides few lengths, so the cuts fall within rows. */
    private static final int SLICES = 7;

    @ForEachExample
    void piecesGiveTheAnswerOfTheWhole(Example example) {
        assertPiecesAgree(example, DType.FLOAT64, -1);
    }

    /** These are large enough for a GPU to cut too. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "add | | 301 1, 1 507",
                "sum | | 300000",
                "sum | axis=0 | 9000 40",
                "argmax | axis=1 | 700 300",
                "var | axis=1 | 3 70000",
                "matmul | | 9 70 60, 60 80",
                "matmul | | 3 1 70 60, 5 60 80",
                "matmul | | 1100 50, 50 1300",
                "matmul | | 2 3 60, 60 2100",
                "solve | rhs=matrix | 1100 5 5, 1100 5 2",
                "solve | rhs=matrix | 37 1 5 5, 41 5 3",
                "solve | rhs=matrix | 33 33, 600 33 1",
                "inv | | 1100 3 3",
                "det | | 1100 5 5",
                "slogdet | | 600 33 33",
                "cholesky | | 1100 5 5",
                "cholesky | | 600 33 33",
                "lu_factor | | 1100 5 5",
                "lu_factor | | 1100 5 3",
                "solve_triangular | rhs=matrix | 1100 5 5, 1100 5 2",
                "qr | | 1100 3 3",
                "qr | | 600 11 9",
                "qr | | 3 140 130",
                "eigh | | 1100 3 3",
                "eigh | | 600 11 11",
                "eigvals | | 3 9 9",
                "svd | | 1100 3 3",
                "svd | | 600 11 9",
                "svdvals | | 3 140 130"
            })
    void soDoThoseOfAStepThatIsReallyCut(String line) {
        for (int stored = -1; stored < 1; stored++) {
            assertPiecesAgree(Example.parse(line), DType.FLOAT32, stored);
            assertThat(rig.mostSlices).isGreaterThan(1);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "solve | rhs=matrix | 1100 5 5, 1100 5 1",
                "solve | rhs=matrix | 600 33 33, 2 600 33 1",
                "solve_triangular | rhs=matrix | 1100 5 5, 1100 5 1",
                "lu_factor | | 1100 5 5"
            })
    void soDoThoseOfMatricesThatNeedBalancing(String line) {
        Example example = Example.parse(line);
        List<Tensor> inputs = example.inputs(random, DType.COMPLEX64);
        Shape shape = example.shapes().getFirst();
        int[] units = random.ints(shape.dropLast(1).elementCount(), -40, 40).toArray();
        inputs.forEach(input -> shiftRows(input, units));

        assertPiecesAgree(example, inputs, -1);
        assertThat(rig.mostSlices).isGreaterThan(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, SLICES})
    void aProfileTimesEveryInstructionAndChangesNoAnswer(int slices) {
        Example example = Example.parse("var | axis=1 | 3 70000");
        List<Tensor> inputs = example.inputs(random, DType.FLOAT64);
        List<Tensor> plain = run(example, inputs, -1, 0);
        rig.isProfiling = true;
        Reference.assertAlike(run(example, inputs, -1, slices), plain, 0, true);
        assertThat(rig.profiledNanos).hasSizeGreaterThan(1).allMatch(nanos -> nanos > 0);
    }

    private static void shiftRows(Tensor matrices, int[] exponents) {
        DType dtype = matrices.type().dtype();
        Shape shape = matrices.type().shape();
        for (long index = 0; index < shape.elementCount(); index++) {
            int exponent = exponents[(int) (index / shape.length(-1) % exponents.length)];
            Elements.put(
                    matrices.data(),
                    dtype,
                    index,
                    Math.scalb(Elements.real(matrices.data(), dtype, index), exponent),
                    Math.scalb(Elements.imaginary(matrices.data(), dtype, index), exponent));
        }
    }

    private void assertPiecesAgree(Example example, DType dtype, int stored) {
        assertPiecesAgree(example, example.inputs(random, dtype), stored);
    }

    private void assertPiecesAgree(Example example, List<Tensor> inputs, int stored) {
        Plan plan = rig.planner
                .plan(
                        example.operation(),
                        Tensors.arguments(example.arguments()),
                        inputs.stream()
                                .map(input -> InputType.sent(input.type()))
                                .toList())
                .plan();
        List<Tensor> whole = run(example, inputs, stored, 0);

        Reference.assertAlike(
                run(example, inputs, stored, SLICES), whole, Reference.isRepeatable(plan) ? 0 : 100, true);
    }

    private List<Tensor> run(Example example, List<Tensor> inputs, int stored, int slices) {
        rig.slices = slices;
        return rig.runMerged(example.operation().name(), example.arguments(), List.of(inputs), stored)
                .getFirst()
                .get();
    }
}
