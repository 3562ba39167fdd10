package io.warpline.ops.linalg;

import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.StructuredOp;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/** Sparse and tridiagonal matrices. */
public final class Structured {
    /** One thread solves a system, and cannot pause within it. */
    private static final long MAX_TRIDIAGONAL_ORDER = 1 << 24;

    private static final Param<Systems.Rhs> RHS = Param.choice(
            "rhs", Systems.Rhs.AUTO, "Whether x holds vectors or matrices. With auto, x is a vector only at rank 1.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named(
                            "sparse_matmul",
                            "Multiplies a sparse matrix in compressed rows (CSR) with x. Leading axes of data and x are a batch.")
                    .example("", "5 int32 0..12 sorted, 12 int32 0..5, 12, 6 2")
                    .inputs("indptr", "indices", "data", "x")
                    .indices("indptr", "indices")
                    .params(RHS)
                    .result(Structured::sparseProduct),
            Operation.named(
                            "solve_tridiagonal",
                            "Solves a x = b, where a has the diagonal d, with dl below it and du above it. It pivots as solve does.")
                    .example("", "3 4 1..2, 3 5 5..9, 3 4 1..2, 3 5 2")
                    .inputs("dl", "d", "du", "b")
                    .params(Systems.RHS, Operation.ON_ERROR)
                    .lowering(Structured::solveTridiagonal));

    private Structured() {}

    private static Node sparseProduct(Call call) {
        Node data = call.input("data", 1);
        Node given = call.input("x", 1);
        boolean vectors = call.get(RHS).meansVectors(given);
        Node x = vectors ? given.expand(-1) : call.input("x", 2);
        Shape batch = Checks.batchOf("data", data.shape().dropLast(1), "x", x.batchShape());
        Node offsets = validOffsets(call, data.length(-1));
        Node indices = checkedIndices(call, offsets, x.length(-2));
        DType dtype = ResultTypes.product(call, data, x);
        Shape shape = batch.append(offsets.length(0) - 1, x.length(-1));
        Node product;
        if (shape.elementCount() == 0 || data.isEmpty() || x.isEmpty()) {
            product = call.graph().zeros(new TensorType(dtype, shape));
        } else if (dtype.isInexact()) {
            DType working = ResultTypes.working(dtype);
            product = inTiles(offsets, indices, data.as(working), x.as(working));
        } else {
            Node terms = data.expand(-1)
                    .as(DType.INT64)
                    .times(x.lookUp(-2, indices.as(DType.INT64).expand(-1)).as(DType.INT64));
            product = terms.then(new ReduceOp.SegmentSum(terms.rank() - 2, DType.INT64), offsets);
        }
        return (vectors ? product.dropLast(1) : product).as(dtype);
    }

    /** All that finds the tiles depends on the offsets alone, so it is done once for a loop of products, or for merged jobs. */
    private static Node inTiles(Node offsets, Node indices, Node data, Node x) {
        int tile = Primitive.SparseProduct.TILE;
        long rows = offsets.length(0) - 1;
        Node starts = offsets.slice(0, 0, rows);
        Node tiles = x.graph().iota(Math.ceilDiv(rows + indices.length(0), tile) + 1);
        Node firstRows = Ordering.search(starts.plus(starts.indices(0)), tiles.times(tiles.number(tile)), false);
        return offsets.as(indices.dtype()).then(new StructuredOp.SparseProduct(), firstRows, indices, data, x);
    }

    /** The check fails the job only after it has run. Until then bad offsets are zeros, since they could ask for endless work. */
    private static Node validOffsets(Call call, long entries) {
        Node offsets = call.indices("indptr");
        if (offsets.rank() != 1 || offsets.isEmpty()) {
            throw Problem.invalid(
                    "The input 'indptr' must be a list with one entry more than the matrix has rows, but has shape %s.",
                    offsets.shape());
        }
        Node isBad = Checks.badOffsets(offsets, entries).reduceLast(Reducer.MAX, 1, DType.BOOL);
        call.refuseIf(
                isBad, "The input 'indptr' must lie from 0 to %d, the number of entries, and never decrease.", entries);
        return isBad.choose(offsets.number(0), offsets);
    }

    /** As int32 where that holds them and the offsets. The entries of no row may hold anything. */
    private static Node checkedIndices(Call call, Node offsets, long depth) {
        Node indices = call.indices("indices");
        Node data = call.input("data");
        if (indices.rank() != 1 || indices.length(0) != data.length(-1)) {
            throw Problem.invalid(
                    "The input 'indices' must be a list as long as the last axis of 'data', of shape %s, but has shape %s.",
                    data.shape(), indices.shape());
        }
        Node entry = indices.indices(0);
        Node isUsed = entry.atLeast(offsets.slice(0, 0, 1))
                .and(offsets.slice(0, offsets.length(0) - 1, 1).greaterThan(entry));
        call.refuseIf(
                isUsed.and(indices.lessThan(0).or(indices.greaterThan(depth - 1.0))),
                "The input 'indices' must hold column numbers from 0 to below %d, the number of rows of 'x'.",
                depth);
        Node given = call.input("indices");
        boolean isShort = given.dtype().promote(DType.INT32) == DType.INT32 && indices.length(0) <= Integer.MAX_VALUE;
        return given.as(isShort ? DType.INT32 : DType.INT64);
    }

    private static List<Node> solveTridiagonal(Call call) {
        Node d = call.input("d", 1);
        long order = d.length(-1);
        if (order > MAX_TRIDIAGONAL_ORDER) {
            throw Problem.tooLarge(
                    "A tridiagonal matrix may have up to %d rows, but 'd' has %d.", MAX_TRIDIAGONAL_ORDER, order);
        }
        Shape matrices = d.shape().dropLast(1);
        DType dtype = ResultTypes.working(d.dtype());
        for (String name : List.of("dl", "du")) {
            Node band = call.input(name, 1);
            if (band.length(-1) != Math.max(order - 1, 0)) {
                throw Problem.invalid(
                        "The input '%s', of shape %s, must be one shorter than 'd', of shape %s, along the last axis.",
                        name, band.shape(), d.shape());
            }
            matrices = Checks.batchOf("d", matrices, name, band.shape().dropLast(1));
            dtype = dtype.promote(ResultTypes.working(band.dtype()));
        }
        Systems systems = Systems.of(call, "d", matrices.append(order), dtype);
        Node sides = systems.sides();
        if (order == 0 || systems.batch().elementCount() == 0) {
            return List.of(
                    systems.shaped(sides.broadcastBatch(systems.batch())),
                    call.graph().zeros(new TensorType(ItemStatus.DTYPE, systems.batch())));
        }
        // A matrix without right-hand sides still gets its status.
        long columns = sides.length(-1);
        Node solved = call.input("dl")
                .as(sides.dtype())
                .then(
                        new StructuredOp.TridiagonalSolve(),
                        d.as(sides.dtype()),
                        call.input("du").as(sides.dtype()),
                        sides.fitted(-1, Math.max(columns, 1)));
        return List.of(systems.shaped(solved.result(0).slice(-1, 0, columns)), solved.result(1));
    }
}
