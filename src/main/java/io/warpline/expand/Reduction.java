package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.plan.Exponents;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/** Some axes of a tensor that are to be folded. What it computes keeps those axes, so that it broadcasts against the tensor. */
public record Reduction(Node x, List<Integer> axes) {
    public Reduction {
        axes = axes.stream().sorted().toList();
    }

    /** The number of elements that fold into one. */
    public long length() {
        return axes.stream().mapToLong(x::length).reduce(1, Math::multiplyExact);
    }

    /** For the reducers that have no result without elements. */
    public Reduction nonEmpty() {
        if (length() == 0) {
            throw Problem.invalid(
                    "The input 'x', of shape %s, has no elements along the axes %s to choose from.", x.shape(), axes);
        }
        return this;
    }

    public Node fold(Reducer reducer, Node elements, DType dtype) {
        return elements.reduce(reducer, axes, dtype);
    }

    public Node fold(Reducer reducer, Node elements) {
        return fold(reducer, elements, elements.dtype());
    }

    /** In double precision. */
    public Node sum(Node elements) {
        return fold(Reducer.SUM, elements.wide());
    }

    /** Divides each part of a sum by the number of its elements. */
    public Node mean(Node elements) {
        return sum(elements).partwise(part -> part.dividedBy(part.number((double) length())));
    }

    public Node norm(double order) {
        return x.then(new ReduceOp.Norm(axes, order));
    }

    /**
     * A float64 power of two that brings the largest element to where sums of squares neither overflow nor underflow.
     * Scaling by it is exact, and for all but extreme elements it is 1. {@link #safeShift} would do too, but taking and
     * applying an exponent for each element makes a norm on a GPU a third to a half slower.
     */
    public Node safeScale() {
        Node one = x.graph().constant(DType.FLOAT64, 1);
        if (!mayBeExtreme()) {
            return one;
        }
        double bound = 0x1p340;
        double factor = 0x1p680;
        Node largest = fold(Reducer.MAX, x.wide().abs());
        return largest.greaterThan(bound)
                .choose(one.number(1 / factor), one.number(factor).where(largest.lessThan(1 / bound), 1));
    }

    /**
     * The power of two to divide the elements by, so that sums of their squares fit {@code precision}. It is 0 for all but extreme
     * ones. Large ones come down no further than they must, which spares the small ones beside them.
     */
    public Node safeShift(DType precision) {
        if (!Exponents.isSingle(precision) && !mayBeExtreme()) {
            return x.graph().constant(DType.INT32, 0);
        }
        int bound = Exponents.isSingle(precision) ? 40 : 340;
        Node largest = fold(Reducer.MAX, x.exponent());
        return largest.lessThan(-bound).choose(largest, largest.excessOver(-bound, bound));
    }

    /** Whether the squares might not fit float64. Those of a number that was widened to it do. */
    boolean mayBeExtreme() {
        Node source = x.base();
        while (source.dtype().realPart() == DType.FLOAT64 && source.applies(Operator.CAST)) {
            source = source.input(0).base();
        }
        return source.dtype().realPart() == DType.FLOAT64;
    }
}
