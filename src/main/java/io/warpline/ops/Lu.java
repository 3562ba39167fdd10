package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Matrices;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;

/**
 * The LU factorisations of a batch, after its {@code equilibration}.
 *
 * @param pivots for each step, the row that it swapped with, counted from 1
 * @param statuses fails the items that are not finite, and the singular ones
 */
record Lu(Matrices factors, View pivots, Equilibration equilibration, Statuses statuses) {
    static Lu of(Equilibration equilibration) {
        Statuses screened = equilibration.statuses();
        PlanBuilder plan = screened.plan();
        Matrices factors = equilibration.matrices();
        View pivots = plan.allocate(DType.INT32, factors.batch().append(factors.shorterSide()));
        Statuses statuses = screened.after(
                factors, info -> new Primitive.LuFactor(factors, pivots.value(), info), ItemStatus.SINGULAR);
        // A factorisation that overflows compares NaNs, and may then name any row.
        plan.assign(pivots, inRange(pivots, factors.rows()));
        return new Lu(factors, pivots, equilibration, statuses);
    }

    /** The vendors' routines follow pivots unchecked. */
    static Expression inRange(Expression pivots, long rows) {
        return Operator.MINIMUM.of(Operator.MAXIMUM.of(pivots, pivots.number(1)), pivots.number((double) rows));
    }

    /** Fails only the items that are not finite. */
    Statuses screened() {
        return equilibration.statuses();
    }

    /** Numbers whose product is the determinant of the equilibrated matrix: U's diagonal, negated where rows were swapped. */
    Expression signedDiagonal() {
        View diagonal = factors.view().diagonal(0);
        return pivots.equalTo(Expression.position(factors.rows(), 0).plus(1))
                .choose(diagonal, Operator.NEGATIVE.of(diagonal));
    }

    Expression isSingular() {
        return statuses.numbers().equalTo(ItemStatus.SINGULAR.number());
    }
}
