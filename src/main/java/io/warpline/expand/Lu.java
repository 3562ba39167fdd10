package io.warpline.expand;

import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.function.UnaryOperator;

/**
 * The LU factorisations of a batch, after its {@code equilibration}.
 *
 * @param pivots for each step, the row that it swapped with, counted from 1
 * @param statuses fails the items that are not finite, and the singular ones
 */
public record Lu(Node factors, Node pivots, Equilibration equilibration, Statuses statuses) {
    /** Half of float64's range, which leaves the other half for a share of the excess. */
    private static final int MAX_FACTOR_EXPONENT = 500;

    /** Each determinant is the product of its factors, times two to the sum of its excess, which is 0 unless a factor would be extreme. */
    private record Determinants(Node factors, Node excess) {}

    public static Lu of(Node a, Primitive.Equilibrate.Purpose purpose) {
        Equilibration equilibration = Equilibration.of(a, purpose);
        Node all = equilibration.matrices().transposed().then(new LibraryOp.LuFactor());
        // A factorisation that overflows compares NaNs, and may then name any row.
        // The vendors' routines follow pivots unchecked.
        Node pivots = all.result(1).clamped(1, (double) a.length(-2));
        return new Lu(
                all.result(0).transposed(),
                pivots,
                equilibration,
                equilibration.statuses().failing(all.result(2), ItemStatus.SINGULAR));
    }

    Node solve(Node sides) {
        return statuses.blank(equilibration.solve(sides, new LibraryOp.LuSolve(), factors.transposed(), pivots), 2);
    }

    /** The factors share the excess evenly, so none overflows unless their product does. */
    Node determinants() {
        Determinants parts = split();
        Node total =
                parts.excess().wide().reduceLast(Reducer.SUM, 1, DType.FLOAT64).expand(-1);
        Node order = total.number((double) pivots.length(-1));
        UnaryOperator<Node> shareOfFirst =
                count -> total.times(count).dividedBy(order).as(DType.INT32);
        Node shares = shareOfFirst.apply(pivots.indices(-1).plus(1)).minus(shareOfFirst.apply(pivots.indices(-1)));
        return unlessFailed(Reducer.PRODUCT, parts.factors().timesTwoTo(shares), 0);
    }

    /** Those of the determinants. */
    Node signs() {
        Node terms = split().factors();
        return unlessFailed(Reducer.PRODUCT, terms.partwise(part -> part.dividedBy(terms.abs())), 0);
    }

    /** Those of the determinants' sizes. */
    Node logarithms() {
        Determinants parts = split();
        return unlessFailed(
                Reducer.SUM,
                parts.factors()
                        .abs()
                        .apply(Operator.LOG)
                        .plus(parts.excess().wide().scaled(Math.log(2))),
                Double.NEGATIVE_INFINITY);
    }

    /** From U's diagonal, negated where rows were swapped. */
    private Determinants split() {
        Node diagonal = factors.diagonal(0);
        Node signed = pivots.equalTo(pivots.indices(-1).plus(1)).choose(diagonal, diagonal.negated());
        Node shifts = equilibration
                .rows()
                .dropLast(1)
                .plus(equilibration.columns().transposed().dropLast(1));
        Node excess = diagonal.exponent().plus(shifts).excessOver(-MAX_FACTOR_EXPONENT, MAX_FACTOR_EXPONENT);
        return new Determinants(signed.wide().timesTwoTo(shifts.minus(excess)), excess);
    }

    private Node unlessFailed(Reducer reducer, Node terms, double ifSingular) {
        Node results = terms.reduceLast(
                reducer,
                1,
                terms.dtype().isComplex() ? factors.dtype() : factors.dtype().realPart());
        Node isSingular = statuses.numbers().equalTo(ItemStatus.SINGULAR.number());
        return equilibration.statuses().blank(results.where(isSingular.not(), ifSingular), 0);
    }
}
