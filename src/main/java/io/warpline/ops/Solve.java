package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code numpy.linalg.solve}. */
final class Solve {
    /** The largest order whose square fits the 32-bit sizes of the vendors' LU routines. */
    private static final int MAX_ORDER = 46_340;

    private enum Rhs {
        AUTO,
        VECTOR,
        MATRIX
    }

    private static final Param<Rhs> RHS = Param.choice(
            "rhs", Rhs.AUTO, "Whether b holds vectors or matrices. With auto, b is a vector only at rank 1.");

    static final Operation OPERATION = new Operation(
            "solve",
            "Solves a x = b for each square matrix in a, by LU with partial pivoting.",
            List.of("a", "b"),
            List.of(RHS, Operation.ON_ERROR),
            Operation.RESULT,
            Solve::lower);

    private record Solved(View solution, View status) {}

    private Solve() {}

    private static List<View> lower(PlanBuilder plan, List<View> inputs, Map<String, String> arguments) {
        View a = inputs.get(0);
        View b = inputs.get(1);
        Checks.minRank("a", a, 2);
        if (a.length(-1) != a.length(-2)) {
            throw Problem.invalid("The input 'a' must be square in its last two axes, but has shape %s.", a.shape());
        }
        boolean vectors = holdsVectors(a, b, RHS.from(arguments));
        Checks.minRank("b", b, vectors ? 1 : 2);
        View sides = vectors ? b.expand(b.rank()) : b;
        if (sides.length(-2) != a.length(-1)) {
            throw Problem.invalid(
                    "The input 'b', of shape %s, must have %d rows to match 'a', of shape %s.",
                    b.shape(), a.length(-1), a.shape());
        }
        Shape batch = Checks.batchOf(a, sides);
        DType dtype = workingDtype(a.dtype()).promote(workingDtype(b.dtype()));

        Solved solved;
        if (a.length(-1) == 0 || batch.elementCount() == 0) {
            solved = new Solved(
                    plan.allocate(dtype, sides.broadcastBatch(batch).shape()), plan.zeros(DType.INT32, batch));
        } else if (a.length(-1) <= plan.capabilities().maxDirectSolveOrder()) {
            solved = directly(
                    plan,
                    plan.cast(a, dtype).broadcastBatch(batch),
                    plan.cast(sides, dtype).broadcastBatch(batch));
        } else {
            solved = byFactors(plan, a.broadcastBatch(batch), sides.broadcastBatch(batch), dtype);
        }
        return List.of(solved.solution().dropLast(vectors ? 1 : 0), solved.status());
    }

    private static boolean holdsVectors(View a, View b, Rhs rhs) {
        if (rhs == Rhs.AUTO && b.rank() > 1 && b.shape().equals(a.shape().dropLast(1))) {
            throw Problem.invalid(
                    "The input 'b', of shape %s, could be one vector for each matrix in 'a', or matrices. Pass rhs=vector or rhs=matrix.",
                    b.shape());
        }
        return rhs == Rhs.VECTOR || (rhs == Rhs.AUTO && b.rank() <= 1);
    }

    private static DType workingDtype(DType dtype) {
        return dtype.isInexact() ? dtype.promote(DType.FLOAT32) : DType.FLOAT64;
    }

    private static Solved directly(PlanBuilder plan, View a, View b) {
        View solution = plan.allocate(a.dtype(), b.shape());
        View status = plan.allocate(DType.INT32, a.batch().shape());
        plan.add(new Primitive.DirectSolve(a, b, solution.value(), status.value()), status);
        return new Solved(solution, status);
    }

    /** Batch axes along which {@code a} repeats become more right-hand sides, so each matrix is factorised once. */
    private static Solved byFactors(PlanBuilder plan, View a, View b, DType dtype) {
        int order = Checks.side("The order of 'a'", a.length(-1), MAX_ORDER);
        int row = a.rank() - 2;
        List<Integer> own = IntStream.range(0, row)
                .filter(axis -> a.axis(axis).stride() != 0)
                .boxed()
                .toList();
        List<Integer> shared = IntStream.range(0, row)
                .filter(axis -> !own.contains(axis))
                .boxed()
                .toList();
        List<Integer> columnMajor = List.of(row + 1, row);
        List<Integer> folded =
                Stream.of(own, shared, columnMajor).flatMap(List::stream).toList();
        List<Integer> restored =
                IntStream.range(0, a.rank()).mapToObj(folded::indexOf).toList();

        View matrices = plan.copyOf(
                a.select(Stream.concat(own.stream(), columnMajor.stream()).toList()), dtype);
        View pivots = plan.allocate(DType.INT32, matrices.shape().dropLast(1));
        View status = plan.allocate(DType.INT32, matrices.batch().shape());
        var factors = new Primitive.LuFactor(matrices.value(), order, pivots.value(), status.value());
        plan.add(factors, status);

        View sides = plan.copyOf(b.select(folded), dtype);
        long columns = sides.value().elementCount() / pivots.value().elementCount();
        int columnCount = Checks.side("The number of right-hand sides for one matrix", columns, Integer.MAX_VALUE);
        plan.add(new Primitive.LuSolve(factors, sides.value(), columnCount), sides);

        for (int axis : shared) {
            status = status.expand(axis);
        }
        return new Solved(sides.select(restored), status.broadcastTo(a.batch().shape()));
    }
}
