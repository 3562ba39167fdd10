package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Matrices;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/**
 * Matrices that are ready for an orthogonal factorisation: screened, and scaled so that their squares fit.
 *
 * @param shift the power of two that each matrix or column was divided by. It broadcasts against the matrices.
 * @param dtype of the results, which may be narrower than the matrices
 */
record Scaled(Matrices matrices, Statuses statuses, Expression shift, DType dtype) {
    /** LAPACK wants scratch of up to five times this squared, and counts it in 32 bits. */
    private static final int MAX_SHORTER_SIDE = 20_000;

    static Scaled of(PlanBuilder plan, View a, DType dtype, boolean inDouble) {
        return of(plan, a, List.of(a.rank() - 2, a.rank() - 1), dtype, inDouble);
    }

    /** With a shift for each column, so that they may be in any units. */
    static Scaled byColumns(PlanBuilder plan, View a, DType dtype) {
        return of(plan, a, List.of(a.rank() - 2), dtype, false);
    }

    private static Scaled of(PlanBuilder plan, View a, List<Integer> axes, DType dtype, boolean inDouble) {
        if (Math.min(a.length(-2), a.length(-1)) > MAX_SHORTER_SIDE) {
            throw Problem.tooLarge(
                    "A matrix is %d by %d, and this factorisation takes a shorter side of up to %d.",
                    a.length(-2), a.length(-1), MAX_SHORTER_SIDE);
        }
        Statuses statuses = Statuses.screen(plan, a);
        DType working = inDouble || plan.capabilities().has(Capabilities.Trait.FACTORISES_IN_DOUBLE)
                ? dtype.promote(DType.FLOAT64)
                : dtype;
        Expression shift = Shifts.safeShift(new Reduction(plan, a, axes), working);
        return new Scaled(statuses.admit(a.as(working).overTwoTo(shift)), statuses, shift, dtype);
    }

    /** In the precision of the results. */
    Expression rounded(Expression results) {
        return results.as(results.dtype().isComplex() ? ResultTypes.complex(dtype) : dtype.realPart());
    }

    /** Matrices that grow with the input, at the input's size. */
    Expression restore(Expression results) {
        return rounded(results.timesTwoTo(shift));
    }

    /** The same for a vector of each item. */
    View restoreVectors(View results) {
        return statuses.plan().view(restore(results.expand(-1))).dropLast(1);
    }
}
