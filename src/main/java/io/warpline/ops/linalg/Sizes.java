package io.warpline.ops.linalg;

import io.warpline.graph.Node;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Matrices;
import io.warpline.problem.Problem;

/** The largest matrices that the factorisations take. Each check returns its input. */
final class Sizes {
    /** LAPACK wants scratch of up to five times this squared, and counts it in 32 bits. */
    private static final int MAX_SHORTER_SIDE = 20_000;

    private Sizes() {}

    /** In the dtype that they are factorised in. */
    static Node toFactorise(Node a) {
        Matrices.requireCountable(a.length(-2), a.length(-1));
        return a.as(ResultTypes.working(a.dtype()));
    }

    /** The same for an orthogonal factorisation, which has {@code basis} vectors as long as the columns. */
    static Node toRotate(Node a, long basis) {
        if (Math.min(a.length(-2), a.length(-1)) > MAX_SHORTER_SIDE) {
            throw Problem.tooLarge(
                    "A matrix is %d by %d, and this factorisation takes a shorter side of up to %d.",
                    a.length(-2), a.length(-1), MAX_SHORTER_SIDE);
        }
        Matrices.requireCountable(a.length(-2), basis);
        return toFactorise(a);
    }
}
