package io.warpline.ops.elementwise;

import static io.warpline.ops.elementwise.Declarations.binary;
import static io.warpline.ops.elementwise.Declarations.pair;
import static io.warpline.ops.elementwise.Declarations.requireReal;
import static io.warpline.ops.elementwise.Declarations.unary;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;

/** Operations that compare numbers, or choose among them by their order. */
final class Comparisons {
    static final List<Operation> OPERATIONS = List.of(
            comparison("equal", "Whether a equals b.", Node::equalTo),
            comparison("not_equal", "Whether a differs from b, as NaN does from everything.", Node::notEqualTo),
            comparison("greater", "Whether a is greater than b.", Node::greaterThan),
            comparison("greater_equal", "Whether a is greater than b, or equal to it.", Node::atLeast),
            comparison("less", "Whether a is less than b.", (a, b) -> b.greaterThan(a)),
            comparison("less_equal", "Whether a is less than b, or equal to it.", (a, b) -> b.atLeast(a)),
            unary("isfinite", "Whether x is neither NaN nor infinite.", Node::isFinite),
            unary("isinf", "Whether x, or either of its parts, is infinite.", Comparisons::isInfinite),
            unary("isnan", "Whether x, or either of its parts, is NaN.", Node::isNaN),
            binary(
                    pair("maximum", "The greater of a and b, or NaN if either is."),
                    (a, b) -> a.apply(Operator.MAXIMUM, b)),
            binary(
                    pair("minimum", "The lesser of a and b, or NaN if either is."),
                    (a, b) -> a.apply(Operator.MINIMUM, b)),
            Operation.named("clip", "x, raised to min and then lowered to max, in the dtype of x.")
                    .example("", "3 4, 3 1, 4")
                    .optionalInputs("min", "max")
                    .withWeakNumbers()
                    .takingAnyWholeNumber()
                    .result(Comparisons::clip));

    private Comparisons() {}

    private static Operation comparison(String name, String summary, BinaryOperator<Node> relation) {
        return binary(pair(name, summary).takingAnyWholeNumber(), (a, b) -> exactly(a, b, relation));
    }

    /** A uint64 and a signed integer promote to float64, but NumPy compares them exactly. */
    private static Node exactly(Node a, Node b, BinaryOperator<Node> relation) {
        if (a.dtype() == DType.UINT64 && b.dtype().kind() == DType.Kind.SIGNED) {
            return exactly(b, a, (signed, unsigned) -> relation.apply(unsigned, signed));
        }
        if (a.dtype().kind() == DType.Kind.SIGNED && b.dtype() == DType.UINT64) {
            // A negative number is to any unsigned one as it is to 0.
            return a.lessThan(0).choose(relation.apply(a, a.number(0)), relation.apply(a.as(DType.UINT64), b));
        }
        return relation.apply(a, b);
    }

    private static Node isInfinite(Node x) {
        if (x.dtype().isComplex()) {
            return isInfinite(x.real()).or(isInfinite(x.imaginary()));
        }
        return x.dtype().isInexact()
                ? x.abs().equalTo(Double.POSITIVE_INFINITY)
                : x.isFinite().not();
    }

    private static Node clip(Call call) {
        call.requireBroadcast();
        Node x = call.input("x");
        if (!x.dtype().isComplex()) {
            requireReal(call);
        }
        Node raised = call.optionalInput("min")
                .map(min -> x.apply(Operator.MAXIMUM, boundIn(x.dtype(), min, Operator.CEIL, Double.NEGATIVE_INFINITY)))
                .orElse(x);
        return call.optionalInput("max")
                .map(max -> raised.apply(
                        Operator.MINIMUM, boundIn(x.dtype(), max, Operator.FLOOR, Double.POSITIVE_INFINITY)))
                .orElse(raised);
    }

    /** For integers, a bound is rounded inwards and kept within their range, and NaN stands for {@code none}. */
    private static Node boundIn(DType dtype, Node bound, Operator rounding, double none) {
        if (dtype.isInexact() || dtype.promote(bound.dtype()) == dtype) {
            return bound.as(dtype);
        }
        Node whole = bound.dtype().isInexact() ? bound.apply(rounding).where(bound.equalTo(bound), none) : bound;
        boolean isSigned = dtype.kind() == DType.Kind.SIGNED;
        int digits = dtype == DType.BOOL ? 1 : Byte.SIZE * dtype.sizeBytes() - (isSigned ? 1 : 0);
        // For 64 bits this is one too many as a float64, which becomes the largest integer.
        Node most = bound.graph().constant(dtype, Math.scalb(1.0, digits) - 1);
        Node least = most.number(isSigned ? -Math.scalb(1.0, digits) : 0);
        Node within = exactly(whole, least, Node::greaterThan).choose(whole.as(dtype), least);
        return exactly(whole, most, Node::atLeast).choose(most, within);
    }
}
