package io.warpline.ops;

import io.warpline.plan.Buffer;
import io.warpline.plan.Expression;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.function.Function;

/** An {@link ItemStatus} number for each matrix of a batch. An item keeps its first failure. */
record Statuses(PlanBuilder plan, View numbers) {
    static Statuses allFine(PlanBuilder plan, Shape batch) {
        return new Statuses(plan, plan.zeros(ItemStatus.DTYPE, batch));
    }

    /** Fails the matrices that hold NaN or infinity, for which the vendors' routines report nothing, or never end. */
    static Statuses screen(PlanBuilder plan, Expression matrices) {
        Expression failures =
                number(ItemStatus.NON_FINITE).where(matrices.isFinite().not(), ItemStatus.OK);
        return new Statuses(
                plan,
                plan.reduceLast(Reducer.MAX, failures, 2, ItemStatus.DTYPE).batch());
    }

    /** Also fails the items for which {@code failed}, of the batch's shape, is not zero. */
    Statuses failing(Expression failed, ItemStatus status) {
        return new Statuses(
                plan, plan.view(numbers.choose(numbers, number(status).where(failed, ItemStatus.OK))));
    }

    Statuses broadcastTo(Shape batch) {
        return new Statuses(plan, numbers.broadcastTo(batch));
    }

    /** A column-major copy of the matrices to factorise, in which the identity stands in for each failed item. */
    Matrices admit(Expression matrices) {
        Shape shape = matrices.shape();
        Matrices copy = allocate(matrices.dtype(), shape.length(-2), shape.length(-1));
        plan.assign(
                copy.view(),
                numbers.expand(-1)
                        .expand(-1)
                        .choose(Expression.identity(matrices.dtype(), copy.rows(), copy.columns()), matrices));
        return copy;
    }

    /** A matrix for each item, which some step must fill. */
    Matrices allocate(DType dtype, long rows, long columns) {
        return plan.matrices(dtype, numbers.shape(), rows, columns);
    }

    /** Runs the step that {@code withInfo} makes, unless the matrices are empty, and fails the items that it reports. */
    Statuses after(Matrices matrices, Function<Buffer, Primitive> withInfo, ItemStatus failure) {
        if (matrices.view().isEmpty()) {
            return this;
        }
        View info = plan.allocate(DType.INT32, numbers.shape());
        plan.add(withInfo.apply(info.value()), info);
        return failing(info, failure);
    }

    /** An output whose items have {@code itemRank} axes, with NaN for the failed ones, or 0 if it holds integers. */
    Expression blank(Expression output, int itemRank) {
        View failed = numbers;
        for (int axis = 0; axis < itemRank; axis++) {
            failed = failed.expand(-1);
        }
        return failed.choose(Expression.missing(output.dtype()), output);
    }

    private static Expression number(ItemStatus status) {
        return new Expression.Constant(ItemStatus.DTYPE, status.number());
    }
}
