package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.List;

/**
 * Lowers the determinants of a batch, for matrices that no {@link Primitive.Direct} step takes. Each is the product of its {@code
 * factors}, times two to the sum of its {@code excess}, which is 0 unless a factor would be extreme.
 */
record Determinants(Lu lu, View factors, View excess) {
    /** Half of float64's range, which leaves the other half for a share of the excess. */
    private static final int MAX_FACTOR_EXPONENT = 500;

    static Determinants of(PlanBuilder plan, View a) {
        Equilibration equilibration = Equilibration.of(plan, a, ResultTypes.working(a.dtype()), Purpose.ELIMINATION);
        Lu lu = Lu.of(equilibration);
        Expression shifts = equilibration
                .rows()
                .dropLast(1)
                .plus(equilibration.columns().transposed().dropLast(1));
        View excess = plan.view(Shifts.excess(
                lu.factors().view().diagonal(0).exponent().plus(shifts), -MAX_FACTOR_EXPONENT, MAX_FACTOR_EXPONENT));
        return new Determinants(lu, plan.view(lu.signedDiagonal().wide().timesTwoTo(shifts.minus(excess))), excess);
    }

    /** The factors share the excess evenly, so none overflows unless their product does. */
    Expression values() {
        long order = factors.length(-1);
        View total = lu.statuses().plan().reduceLast(Reducer.SUM, excess.wide(), 1, DType.FLOAT64);
        Expression position = Expression.position(order, 0);
        Expression shares = shareOf(total, position.plus(1), order).minus(shareOf(total, position, order));
        return unlessFailed(fold(Reducer.PRODUCT, factors.timesTwoTo(shares)), 0);
    }

    /** The signs, and the logarithms of the sizes. */
    List<Expression> logarithms() {
        Expression sizes = factors.abs();
        Expression logarithms = Operator.LOG.of(sizes).plus(excess.wide().scaled(Math.log(2)));
        return List.of(
                unlessFailed(fold(Reducer.PRODUCT, factors.partwise(part -> part.over(sizes))), 0),
                unlessFailed(fold(Reducer.SUM, logarithms), Double.NEGATIVE_INFINITY));
    }

    /** The whole number that the first {@code count} factors take. */
    private static Expression shareOf(View total, Expression count, long order) {
        return total.times(count).over(total.number((double) order)).as(DType.INT32);
    }

    private View fold(Reducer reducer, Expression terms) {
        DType dtype = lu.factors().dtype();
        return lu.statuses()
                .plan()
                .reduceLast(reducer, terms, 1, terms.dtype().isComplex() ? dtype : dtype.realPart())
                .dropLast(1);
    }

    private Expression unlessFailed(View results, double ifSingular) {
        return lu.screened().blank(results.where(lu.isSingular().not(), ifSingular), 0);
    }
}
