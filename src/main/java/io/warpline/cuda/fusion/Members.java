package io.warpline.cuda.fusion;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive.Direct.Task;
import io.warpline.tensor.DType;

/** Which kernels can be part of a fused one, and which have no other way to run. */
public final class Members {
    /** A row for each thread of a warp. Past this, a lone matrix is factorised in panels, whose code serves every order. */
    public static final int MAX_LONE_ORDER = KernelCall.WARP;

    /** A matrix's axis that is longer counts items, like those of its batch. */
    static final int MAX_SIDE = 2 * KernelCall.WARP;

    /** Of a row of right-hand sides beside a matrix that leaves many registers free, and beside a larger one. */
    private static final int MAX_SIDES_BYTES = 256;

    private static final int MAX_SIDES_BYTES_IF_LARGE = 64;
    private static final int MAX_SMALL_ORDER = 16;

    /** Of a square on the longer side, since Q and U may be that. A thread holds up to three such. */
    private static final int MAX_TINY_BYTES = 288;

    /** A product of these sizes fills most of cuBLAS's smallest tile, for long enough. */
    private static final int MIN_TILED_SIDE = 24;

    private static final int MIN_TILED_DEPTH = 1024;

    /** Of a copy that every reader can as well make for itself. */
    private static final int MAX_TRANSPARENT_ELEMENTS = 1 << 12;

    private Members() {}

    /** Whether the code for such a factorisation exists only as device functions. The columns are those of its last input. */
    public static boolean isAlwaysFused(Task task, DType dtype, long rows, long columns) {
        return switch (task) {
            case SOLVE ->
                rows <= MAX_LONE_ORDER
                        && columns * dtype.sizeBytes()
                                <= (rows <= MAX_SMALL_ORDER ? MAX_SIDES_BYTES : MAX_SIDES_BYTES_IF_LARGE);
            case DETERMINANT, CHOLESKY -> rows <= MAX_LONE_ORDER;
            case EIGH_LOWER, EIGH_UPPER, QR, SVD ->
                Math.pow((double) Math.max(rows, columns), 2) * dtype.sizeBytes() <= MAX_TINY_BYTES;
        };
    }

    public static boolean isAlwaysFused(Node node) {
        Node last = node.inputs().isEmpty() ? node : node.inputs().getLast();
        return node.op() instanceof SignalOp.Transform
                || (node.op() instanceof Decomposition op
                        && isAlwaysFused(op.task(), last.dtype(), last.length(-2), last.length(-1)));
    }

    public static boolean canJoin(Node node) {
        return switch (node.op()) {
            case Decomposition op ->
                op.types(node.inputs()).getLast().shape().elementCount() > 0
                        && (isAlwaysFused(node) || (sharesRows(node) && isMedium(node)));
            case Matmul _ -> node.dtype() != DType.FLOAT16 && isNarrow(node) && !node.isEmpty();
            case ArrayOp.Store _, ArrayOp.Concat _, ReduceOp.Reduce _, ReduceOp.Scan _, SignalOp.Transform _ ->
                !node.isEmpty();
            default -> false;
        };
    }

    /** Whether it is a factorisation in which a team of at most a warp shares a matrix's rows. */
    static boolean sharesRows(Node node) {
        return node.op() instanceof Decomposition.Solve
                || node.op() instanceof Decomposition.Determinant
                || node.op() instanceof Decomposition.Cholesky;
    }

    /** Whether it only gives a small tensor the layout or the dtype that some kernel needs, or is an identity. A fused kernel needs none of that. */
    static boolean isTransparent(Node node) {
        return node.op() instanceof ArrayOp.Store
                && node.shape().elementCount() <= MAX_TRANSPARENT_ELEMENTS
                && isTrivial(node.input(0).base());
    }

    private static boolean isTrivial(Node node) {
        if (node.applies(Operator.CAST) || node.applies(Operator.CONJUGATE)) {
            return isTrivial(node.input(0).base());
        }
        return node.applies(Operator.EQUAL)
                ? node.inputs().stream().allMatch(input -> input.base().op() instanceof ArrayOp.Iota)
                : !node.op().isFusible();
    }

    private static boolean isMedium(Node node) {
        return node.input(0).length(-1) <= MAX_SIDE && node.inputs().getLast().length(-1) <= MAX_SIDE;
    }

    /** A product that is long in two directions is better off in cuBLAS's tiles, unless it is also short in the third. */
    private static boolean isNarrow(Node product) {
        long depth = product.input(0).length(-1);
        long shorter = Math.min(product.length(-2), product.length(-1));
        if (shorter >= MIN_TILED_SIDE && depth >= MIN_TILED_DEPTH) {
            return false;
        }
        return shorter <= MAX_SIDE
                ? shorter * Math.min(depth, 2 * MAX_SIDE) <= MAX_SIDE * MAX_SIDE
                : depth <= MAX_SIDE / 2;
    }
}
