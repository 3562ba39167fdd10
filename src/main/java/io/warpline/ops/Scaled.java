package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/**
 * Matrices that are ready for an orthogonal factorisation: screened, and scaled so that their squares fit.
 *
 * @param scale what each was multiplied by, with two last axes of length 1
 * @param dtype of the results, which may be narrower than the matrices
 */
record Scaled(Matrices matrices, Statuses statuses, Expression scale, DType dtype) {
    /** LAPACK wants scratch of up to five times this squared, and counts it in 32 bits. */
    private static final int MAX_SHORTER_SIDE = 20_000;

    static Scaled of(PlanBuilder plan, View a, DType dtype) {
        return of(plan, a, dtype, false);
    }

    static Scaled of(PlanBuilder plan, View a, DType dtype, boolean inDouble) {
        if (Math.min(a.length(-2), a.length(-1)) > MAX_SHORTER_SIDE) {
            throw Problem.tooLarge(
                    "A matrix is %d by %d, and this factorisation takes a shorter side of up to %d.",
                    a.length(-2), a.length(-1), MAX_SHORTER_SIDE);
        }
        Statuses statuses = Statuses.screen(plan, a);
        DType working = inDouble || plan.capabilities().has(Capabilities.Trait.FACTORISES_IN_DOUBLE)
                ? dtype.promote(DType.FLOAT64)
                : dtype;
        Expression scale = new Reduction(plan, a, List.of(a.rank() - 2, a.rank() - 1)).safeScale(working);
        return new Scaled(statuses.admit(a.wide().scaled(scale).as(working)), statuses, scale, dtype);
    }

    /** In the precision of the results. */
    Expression rounded(Expression results) {
        return results.as(results.dtype().isComplex() ? ResultTypes.complex(dtype) : dtype.realPart());
    }

    /** Matrices that grow with the input, at the input's size. */
    Expression restore(Expression results) {
        return rounded(results.wide().partwise(part -> part.over(scale)));
    }

    /** The same for a vector of each item. */
    View restoreVectors(View results) {
        return statuses.plan().view(restore(results.expand(-1))).dropLast(1);
    }
}
