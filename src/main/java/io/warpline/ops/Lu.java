package io.warpline.ops;

import io.warpline.tensor.DType;

/**
 * The LU factorisations of a batch.
 *
 * @param pivots for each step, the row that it swapped with, counted from 1
 * @param screened fails only the items that are not finite
 * @param statuses also fails the singular ones
 */
record Lu(Matrices factors, View pivots, Statuses screened, Statuses statuses) {
    static Lu of(PlanBuilder plan, View a, DType dtype) {
        Statuses screened = Statuses.screen(plan, a);
        Matrices factors = screened.admit(a.as(dtype));
        View pivots = plan.allocate(DType.INT32, factors.batch().append(factors.shorterSide()));
        Statuses statuses = screened.after(
                factors, info -> new Primitive.LuFactor(factors, pivots.value(), info), ItemStatus.SINGULAR);
        // A factorisation that overflows compares NaNs, and may then name any row.
        plan.assign(pivots, inRange(pivots, factors.rows()));
        return new Lu(factors, pivots, screened, statuses);
    }

    /** The vendors' routines follow pivots unchecked. */
    static Expression inRange(Expression pivots, long rows) {
        return Operator.MINIMUM.of(Operator.MAXIMUM.of(pivots, pivots.number(1)), pivots.number((double) rows));
    }

    /** Numbers whose product is the determinant: U's diagonal, negated where rows were swapped. */
    Expression signedDiagonal() {
        View diagonal = factors.view().diagonal(0);
        return pivots.equalTo(Expression.position(factors.rows(), 0).plus(1))
                .choose(diagonal, Operator.NEGATIVE.of(diagonal));
    }

    Expression isSingular() {
        return statuses.numbers().equalTo(ItemStatus.SINGULAR.number());
    }
}
