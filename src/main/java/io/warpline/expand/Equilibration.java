package io.warpline.expand;

import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import io.warpline.plan.Exponents;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The powers of two that the rows and columns of a batch are divided by before an elimination, so that it neither overflows nor
 * underflows, and the units of a row do not choose its pivots. The kernels that do a whole solve follow the same rules, in {@code
 * equilibration.cuh}.
 *
 * @param matrices the batch, divided by them
 * @param rows has a last axis of length 1, and so broadcasts against the matrices, as {@code columns} does
 */
public record Equilibration(Node matrices, Node rows, Node columns, Statuses statuses) {
    public static Equilibration of(Node a, Primitive.Equilibrate.Purpose purpose) {
        Node all = a.transposed().then(new LibraryOp.Equilibrate(purpose));
        return new Equilibration(
                all.result(0).transposed(),
                all.result(1).expand(-1),
                all.result(2).expand(-2),
                new Statuses(all.result(3)));
    }

    /** What each entry was divided by. */
    public Node shifts() {
        return rows.plus(columns);
    }

    /**
     * The solutions for right-hand sides of the matrices' dtype. Batch axes along which the matrices repeat become more columns, so each
     * matrix is factorised and stored once.
     *
     * @param factors what the substitution takes before the sides, each with the matrices' batch axes
     */
    public Node solve(Node sides, LibraryOp.Substitution substitution, Node... factors) {
        Shape own = matrices.batchShape();
        Shape batch = own.broadcast(sides.batchShape()).orElseThrow();
        int row = batch.rank();
        int added = row - own.rank();
        List<Integer> units = IntStream.range(0, own.rank())
                .filter(axis -> own.length(axis) == 1)
                .boxed()
                .toList();
        List<Integer> order = new ArrayList<>(IntStream.range(0, row)
                .boxed()
                .sorted(Comparator.comparing(axis -> axis < added || units.contains(axis - added)))
                .toList());
        order.addAll(List.of(row + 1, row));
        if (!matrices.isEmpty()) {
            Matrices.requireCountable(
                    "The number of right-hand sides for one matrix",
                    batch.append(sides.length(-1)).elementCount() / own.elementCount());
        }
        Node shifts = shiftsOf(sides);
        List<Node> inputs = new ArrayList<>(
                Stream.of(factors).map(factor -> factor.without(units)).toList());
        inputs.add(sides.dividedByTwoTo(shifts.plus(rows)).broadcastBatch(batch).select(order));
        Node solved = sides.graph().add(substitution, inputs);
        return solved.select(solved.axes().stream().map(order::indexOf).toList())
                .timesTwoTo(shifts.minus(columns.transposed()));
    }

    /** The power of two that each column of right-hand sides is divided by, beside those of the rows. */
    private Node shiftsOf(Node sides) {
        Node scaled = sides.exponent().minus(rows);
        Node largest = scaled.reduce(Reducer.MAX, List.of(scaled.rank() - 2), DType.INT32);
        int highest = Exponents.Bounds.of(matrices.dtype()).highest();
        return largest.excessOver(-highest / 2.0, highest).where(largest.lessThan(Exponents.OF_NON_FINITE / 2.0), 0);
    }
}
