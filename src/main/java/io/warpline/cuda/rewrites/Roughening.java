package io.warpline.cuda.rewrites;

import io.warpline.cuda.linalg.HermitianValues;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;

/**
 * cuSOLVER's reduction to tridiagonal form goes wrong, often silently, when the squares of a column underflow. That happens
 * with tiny entries, and with repeated ones, such as all ones, whose equal rounding errors cancel again at each step. So it gets
 * double precision, and off the diagonal, tiny entries become zero and the others move by up to two roundings, in a fixed, irregular
 * pattern.
 */
final class Roughening {
    static final Rewrite<LibraryOp.Eigh> REWRITE = new Rewrite<>(
            LibraryOp.Eigh.class,
            (node, eigh) -> !HermitianValues.takes(node.dtype(), node.length(-1), eigh.withVectors()),
            (node, eigh) -> roughened(node.input(0)).then(eigh));

    /** An odd number with irregular bits, whose powers wrap around many times. */
    private static final double SCRAMBLER = 2_654_435_761.0;

    private Roughening() {}

    private static Node roughened(Node matrices) {
        double epsilon = Math.ulp(1.0);
        Node row = matrices.indices(-2);
        Node column = matrices.indices(-1);
        Node seed = row.times(column).plus(row).plus(column).as(DType.UINT64);
        Node mixed = seed.times(seed.number(SCRAMBLER));
        Node noise = mixed.times(mixed)
                .times(mixed)
                .as(DType.INT64)
                .as(DType.FLOAT64)
                .scaled(0x1p-63 * 2 * epsilon);
        Node largest = matrices.abs().reduceLast(Reducer.MAX, 2, DType.FLOAT64).appendAxes(2);
        Node moved =
                matrices.scaled(noise.plus(1)).where(matrices.abs().greaterThan(largest.scaled(epsilon * epsilon)), 0);
        return row.equalTo(column).choose(matrices, moved);
    }
}
