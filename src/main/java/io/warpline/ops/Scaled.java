package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/**
 * Matrices that are ready for an orthogonal factorisation: screened, and scaled so that their squares fit.
 *
 * @param scale what each was multiplied by, with two last axes of length 1
 */
record Scaled(Matrices matrices, Statuses statuses, Expression scale) {
    /** LAPACK wants scratch of up to five times this squared, and counts it in 32 bits. */
    private static final int MAX_SHORTER_SIDE = 20_000;

    static Scaled of(PlanBuilder plan, View a, DType dtype) {
        if (Math.min(a.length(-2), a.length(-1)) > MAX_SHORTER_SIDE) {
            throw Problem.tooLarge(
                    "A matrix is %d by %d, and this factorisation takes a shorter side of up to %d.",
                    a.length(-2), a.length(-1), MAX_SHORTER_SIDE);
        }
        Statuses statuses = Statuses.screen(plan, a);
        Expression scale = new Reduction(plan, a, List.of(a.rank() - 2, a.rank() - 1)).safeScale(dtype);
        return new Scaled(statuses.admit(a.wide().scaled(scale).as(dtype)), statuses, scale);
    }

    /** Matrices that grow with the input, at the input's size. */
    Expression restore(Expression results) {
        return results.wide().partwise(part -> part.over(scale)).as(results.dtype());
    }

    /** The same for a vector of each item. */
    View restoreVectors(View results) {
        return statuses.plan().view(restore(results.expand(-1))).dropLast(1);
    }
}
