package io.warpline.ops;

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

    /** The result, without the folded axes unless they are to stay. */
    Expression finish(Expression result, boolean keepdims) {
        return keepdims ? result : plan.view(result).without(axes);
    }
}
