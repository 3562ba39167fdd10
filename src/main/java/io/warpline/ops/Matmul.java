package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;

/** The product of batches of matrices, which several operations lower to. */
final class Matmul {
    /**
     * One batched call covers one run of evenly spaced matrices. Past this many calls it is quicker to copy the operands
     * out in full.
     */
    private static final long MAX_CALLS = 256;

    private Matmul() {}

    /** The dtype in which this back end multiplies matrices whose product has {@code dtype}. */
    static DType workingDtype(PlanBuilder plan, DType dtype) {
        boolean widen = dtype == DType.BOOL
                || (dtype == DType.FLOAT16 && !plan.capabilities().has(Capabilities.Trait.MULTIPLIES_FLOAT16));
        return widen ? DType.FLOAT32 : dtype;
    }

    static View multiply(PlanBuilder plan, Expression a, Expression b) {
        return multiply(plan, a, b, false);
    }

    /** The dense product of matrices of one working dtype, whose sides fit and whose batch axes broadcast. */
    static View multiply(PlanBuilder plan, Expression a, Expression b, boolean allowTf32) {
        Shape batch = Checks.batchOf("a", a.shape().dropLast(2), "b", b.shape().dropLast(2));
        Shape shape = batch.append(a.shape().length(-2), b.shape().length(-1));
        if (a.shape().length(-1) == 0 || shape.elementCount() == 0) {
            return plan.zeros(a.dtype(), shape);
        }
        View product = plan.allocate(a.dtype(), shape);
        multiplyInto(plan, plan.rowMajor(a), plan.rowMajor(b), product, allowTf32);
        return product;
    }

    /** All three are dense and not empty, and the product is neither of the others. */
    static void multiplyInto(PlanBuilder plan, View a, View b, View product, boolean allowTf32) {
        for (long side : new long[] {a.length(-2), a.length(-1), b.length(-1)}) {
            Checks.fitsInt("A side of a matrix", side);
        }
        long allRows = a.shape().dropLast(1).elementCount();
        if (b.batch().shape().elementCount() == 1 && allRows <= Integer.MAX_VALUE) {
            // One matrix on the right: the batch on the left is one tall matrix.
            a = plan.reshape(a, Shape.of(allRows, a.length(-1)));
            b = plan.reshape(b, Shape.of(b.length(-2), b.length(-1)));
            product = plan.reshape(product, Shape.of(allRows, b.length(-1)));
        }
        View left = a.broadcastBatch(product.batch().shape());
        View right = b.broadcastBatch(product.batch().shape());
        if (LoopNest.overJobs(left.batch(), right.batch()).runCount(1) > MAX_CALLS) {
            left = plan.dense(left);
            right = plan.dense(right);
        }
        plan.add(new Primitive.Gemm(left, right, product, allowTf32), product);
    }
}
