package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/** Some axes of a tensor that are to be folded. What it computes keeps those axes, so that it broadcasts against the tensor. */
record Reduction(PlanBuilder plan, Expression x, List<Integer> axes) {
    /** The number of elements that fold into one. */
    long length() {
        return axes.stream().mapToLong(x.shape()::length).reduce(1, Math::multiplyExact);
    }

    /** For the reducers that have no result without elements. */
    Reduction nonEmpty() {
        if (length() == 0) {
            throw Problem.invalid(
                    "The input 'x', of shape %s, has no elements along the axes %s to choose from.", x.shape(), axes);
        }
        return this;
    }

    View fold(Reducer reducer, Expression elements, DType dtype) {
        return plan.reduce(reducer, elements, axes, dtype);
    }

    View fold(Reducer reducer, Expression elements) {
        return fold(reducer, elements, elements.dtype());
    }

    /** In double precision. */
    View sum(Expression elements) {
        return fold(Reducer.SUM, elements.wide());
    }

    /** Divides each part of a sum by the number of its elements. */
    Expression mean(Expression elements) {
        return sum(elements).partwise(part -> part.over(part.number((double) length())));
    }

    /**
     * A float64 power of two that brings the largest element to where sums of squares neither overflow nor underflow.
     * Scaling by it is exact, and for all but extreme elements it is 1. {@link Shifts#safeShift} would do too, but taking and
     * applying an exponent for each element makes a norm on a GPU a third to a half slower.
     */
    Expression safeScale() {
        Expression one = new Expression.Constant(DType.FLOAT64, 1);
        if (x.dtype().realPart() != DType.FLOAT64) {
            return one;
        }
        double bound = 0x1p340;
        double factor = 0x1p680;
        View largest = fold(Reducer.MAX, x.wide().abs());
        return plan.view(largest.above(bound)
                .choose(one.number(1 / factor), one.number(factor).where(largest.below(1 / bound), 1)));
    }

    /** The result, without the folded axes unless they are to stay. */
    Expression finish(Expression result, boolean keepdims) {
        return keepdims ? result : plan.view(result).without(axes);
    }
}
