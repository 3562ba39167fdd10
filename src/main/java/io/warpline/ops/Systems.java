package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The right-hand sides of a batch of linear systems.
 *
 * @param sides as matrices, also if they came as {@code vectors}
 * @param batch what the batch axes of the matrices and the sides broadcast to
 */
record Systems(PlanBuilder plan, View sides, boolean vectors, Shape batch, DType dtype) {
    enum Rhs {
        AUTO,
        VECTOR,
        MATRIX
    }

    static final Param<Rhs> RHS = Param.choice(
            "rhs", Rhs.AUTO, "Whether b holds vectors or matrices. With auto, b is a vector only at rank 1.");

    /** The input {@code b}, checked against the input of that name. */
    static Systems of(Call call, String matrices) {
        View a = call.input(matrices, 2);
        View b = call.input("b", 1);
        Rhs rhs = call.get(RHS);
        if (rhs == Rhs.AUTO
                && !call.isPart()
                && b.rank() > 1
                && b.shape().equals(a.shape().dropLast(1))) {
            throw Problem.invalid(
                    "The input 'b', of shape %s, could be one vector for each matrix in '%s', or matrices. Pass rhs=vector or rhs=matrix.",
                    b.shape(), matrices);
        }
        boolean vectors = rhs == Rhs.VECTOR || (rhs == Rhs.AUTO && b.rank() == 1);
        View sides = vectors ? b.expand(-1) : call.input("b", 2);
        if (sides.length(-2) != a.length(-2)) {
            throw Problem.invalid(
                    "The input 'b', of shape %s, must have %d rows to match '%s', of shape %s.",
                    b.shape(), a.length(-2), matrices, a.shape());
        }
        Shape batch =
                Checks.batchOf(matrices, a.batch().shape(), "b", sides.batch().shape());
        int sideRank = vectors ? 1 : 2;
        // Any input between the two holds pivots.
        call.batches().leading(call.inputs().size() == 2 ? new int[] {2, sideRank} : new int[] {2, 1, sideRank});
        return new Systems(call.plan(), sides, vectors, batch, ResultTypes.working(a, b));
    }

    /** Solutions as vectors, if the sides came that way. */
    Expression shaped(Expression solutions) {
        return vectors ? plan.view(solutions).dropLast(1) : solutions;
    }

    /**
     * The solutions and their statuses, from a step that overwrites column-major sides. Batch axes along which the factors
     * repeat become more columns, so each matrix is factorised and stored once.
     */
    List<Expression> solve(Equilibration equilibration, Statuses statuses, Function<Matrices, Primitive> substitution) {
        Matrices factors = equilibration.matrices();
        View all = sides.broadcastBatch(batch);
        View repeated = factors.view().broadcastBatch(batch);
        int row = batch.rank();
        List<Integer> order = new ArrayList<>(IntStream.range(0, row)
                .boxed()
                .sorted(Comparator.comparing(axis -> repeated.axis(axis).stride() == 0))
                .toList());
        order.addAll(List.of(row + 1, row));
        View shifts = equilibration.shiftsOf(sides);
        View folded = plan.allocate(dtype, all.select(order).shape());
        View solutions = folded.select(
                IntStream.range(0, all.rank()).mapToObj(order::indexOf).toList());
        plan.assign(solutions, sides.as(dtype).overTwoTo(shifts.plus(equilibration.rows())));
        if (!folded.isEmpty()) {
            long columns = folded.value().elementCount() / factors.count() / factors.rows();
            plan.add(
                    substitution.apply(new Matrices(
                            folded.value(),
                            factors.batch(),
                            factors.rows(),
                            Checks.fitsInt("The number of right-hand sides for one matrix", columns))),
                    folded);
        }
        Expression restored =
                solutions.timesTwoTo(shifts.minus(equilibration.columns().transposed()));
        return List.of(
                shaped(statuses.blank(restored, 2)), statuses.broadcastTo(batch).numbers());
    }
}
