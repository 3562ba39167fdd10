package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Map;

/** {@code numpy.matmul}. */
final class Matmul {
    /**
     * One batched call covers one run of evenly spaced matrices. Past this many calls it is quicker to copy the operands
     * out in full.
     */
    private static final long MAX_CALLS = 256;

    private enum Precision {
        HIGHEST,
        TF32
    }

    private static final Param<Precision> PRECISION = Param.choice(
            "precision",
            Precision.HIGHEST,
            "With tf32, a GPU may round float32 and complex64 inputs to about three digits, to use its tensor cores.");

    static final Operation OPERATION = new Operation(
            "matmul",
            "Multiplies matrices. An input of rank 1 is a vector.",
            List.of("a", "b"),
            List.of(PRECISION),
            Operation.RESULT,
            Matmul::lower);

    private Matmul() {}

    private static List<View> lower(PlanBuilder plan, List<View> inputs, Map<String, String> arguments) {
        View a = inputs.get(0);
        View b = inputs.get(1);
        boolean allowTf32 = PRECISION.from(arguments) == Precision.TF32;
        Checks.minRank("a", a, 1);
        Checks.minRank("b", b, 1);
        View left = a.rank() == 1 ? a.expand(0) : a;
        View right = b.rank() == 1 ? b.expand(1) : b;
        if (left.length(-1) != right.length(-2)) {
            throw Problem.invalid(
                    "The input 'a', of shape %s, has %d columns, but 'b', of shape %s, has %d rows. They must be equal.",
                    a.shape(), left.length(-1), b.shape(), right.length(-2));
        }
        Shape shape = Checks.batchOf(left, right);
        shape = a.rank() == 1 ? shape : shape.append(left.length(-2));
        shape = b.rank() == 1 ? shape : shape.append(right.length(-1));
        DType promoted = a.dtype().promote(b.dtype());
        DType dtype = promoted.isInexact() || promoted == DType.BOOL ? promoted : DType.FLOAT64;
        if (left.length(-1) == 0 || shape.elementCount() == 0) {
            return List.of(plan.zeros(dtype, shape));
        }

        boolean widen = dtype == DType.BOOL
                || (dtype == DType.FLOAT16 && !plan.capabilities().multipliesFloat16());
        DType working = widen ? DType.FLOAT32 : dtype;
        Value product = multiply(plan, plan.dense(left, working), plan.dense(right, working), allowTf32);
        return List.of(plan.cast(View.dense(product, shape), dtype));
    }

    /** The product of dense batches of matrices, in row-major order. */
    private static Value multiply(PlanBuilder plan, View a, View b, boolean allowTf32) {
        for (long side : new long[] {a.length(-2), a.length(-1), b.length(-1)}) {
            Checks.side("A side of a matrix", side, Integer.MAX_VALUE);
        }
        long allRows = a.shape().dropLast(1).elementCount();
        if (b.batch().shape().elementCount() == 1 && allRows <= Integer.MAX_VALUE) {
            // One matrix on the right: the batch on the left is one tall matrix.
            a = View.dense(a.value(), Shape.of(allRows, a.length(-1)));
            b = View.dense(b.value(), Shape.of(b.length(-2), b.length(-1)));
        }
        Shape batch = Checks.batchOf(a, b);
        View left = a.broadcastBatch(batch);
        View right = b.broadcastBatch(batch);
        if (Walk.overJobs(left.batch(), right.batch()).runCount(1) > MAX_CALLS) {
            left = plan.dense(left, left.dtype());
            right = plan.dense(right, right.dtype());
        }
        View product = plan.allocate(a.dtype(), batch.append(a.length(-2), b.length(-1)));
        plan.add(new Primitive.Gemm(left, right, product, allowTf32), product);
        return product.value();
    }
}
