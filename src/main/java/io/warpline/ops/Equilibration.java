package io.warpline.ops;

import io.warpline.plan.Exponents;
import io.warpline.plan.Exponents.Bounds;
import io.warpline.plan.Expression;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;

/**
 * The powers of two that the rows and columns of a batch are divided by before an elimination, so that it neither overflows nor
 * underflows, and the units of a row do not choose its pivots. The kernels that do a whole solve follow the same rules, in {@code
 * equilibration.cuh}.
 *
 * @param matrices a copy of the batch that has been divided by them
 * @param rows has a last axis of length 1, and so broadcasts against the matrices, as {@code columns} does
 */
record Equilibration(Matrices matrices, View rows, View columns, Statuses statuses) {
    static Equilibration of(PlanBuilder plan, Expression a, DType dtype, Primitive.Equilibrate.Purpose purpose) {
        Shape batch = a.shape().dropLast(2);
        Matrices copy =
                plan.matrices(dtype, batch, a.shape().length(-2), a.shape().length(-1));
        Shape ofRows = batch.append(copy.rows(), 1);
        Shape ofColumns = batch.append(1, copy.columns());
        if (copy.view().isEmpty()) {
            return new Equilibration(
                    copy,
                    plan.zeros(DType.INT16, ofRows),
                    plan.zeros(DType.INT16, ofColumns),
                    Statuses.allFine(plan, batch));
        }
        View rows = plan.allocate(DType.INT16, ofRows);
        View columns = plan.allocate(DType.INT16, ofColumns);
        View statuses = plan.allocate(ItemStatus.DTYPE, batch);
        plan.assign(copy.view(), a);
        plan.add(new Primitive.Equilibrate(copy, purpose, rows.value(), columns.value(), statuses.value()), statuses);
        return new Equilibration(copy, rows, columns, new Statuses(plan, statuses));
    }

    /** What each entry was divided by. */
    Expression shifts() {
        return rows.plus(columns);
    }

    /** The power of two that each column of right-hand sides is divided by, beside those of the rows. */
    View shiftsOf(View sides) {
        PlanBuilder plan = statuses.plan();
        Expression scaled = sides.exponent().minus(rows);
        View largest = plan.reduce(Reducer.MAX, scaled, List.of(scaled.shape().rank() - 2), DType.INT32);
        int highest = Bounds.of(matrices.dtype()).highest();
        Expression isFinite = largest.below(Exponents.OF_NON_FINITE / 2.0);
        return plan.view(Shifts.excess(largest, -highest / 2, highest).where(isFinite, 0));
    }
}
