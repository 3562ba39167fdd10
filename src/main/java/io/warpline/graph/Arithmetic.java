package io.warpline.graph;

import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/** The nodes that compute element by element, from inputs that broadcast. A plain number beside a node takes its dtype. */
public sealed interface Arithmetic permits Node {
    Node self();

    /** An operator of this and the others, promoted to one dtype as in NumPy. Back ends compute in neither bool nor float16. */
    default Node apply(Operator operator, Node... others) {
        DType dtype = self().dtype();
        for (Node other : others) {
            dtype = dtype.promote(other.dtype());
        }
        DType working = switch (dtype) {
            case BOOL -> DType.INT32;
            case FLOAT16 -> DType.FLOAT32;
            default -> dtype;
        };
        Node[] rest = new Node[others.length];
        Arrays.setAll(rest, index -> others[index].as(working));
        return as(working)
                .then(new ArrayOp.Apply(operator, operator.resultOf(working)), rest)
                .as(operator.resultOf(dtype));
    }

    default Node as(DType target) {
        return target == self().dtype() ? self() : self().then(new ArrayOp.Apply(Operator.CAST, target));
    }

    /** In double precision, real or complex. */
    default Node wide() {
        return as(self().dtype().promote(DType.FLOAT64));
    }

    /** A scalar of this dtype. */
    default Node number(double value) {
        return self().graph().constant(self().dtype(), value);
    }

    default Node plus(Node other) {
        return apply(Operator.ADD, other);
    }

    default Node plus(double other) {
        return plus(number(other));
    }

    default Node minus(Node other) {
        return apply(Operator.SUBTRACT, other);
    }

    default Node times(Node other) {
        return apply(Operator.MULTIPLY, other);
    }

    default Node dividedBy(Node other) {
        return apply(Operator.DIVIDE, other);
    }

    /** The quotient, rounded down. An integer divided by 0 gives 0. */
    default Node floorDividedBy(Node other) {
        return apply(Operator.FLOOR_DIVIDE, other);
    }

    /** What {@link #floorDividedBy} leaves, which has the divisor's sign. */
    default Node remainder(Node other) {
        return apply(Operator.REMAINDER, other);
    }

    /** Multiplies each part by a real factor, in the wider precision of the two. An infinite part spares the other. */
    default Node scaled(Node factor) {
        return partwise(part -> part.times(factor));
    }

    default Node scaled(double factor) {
        return factor == 1
                ? self()
                : scaled(self().graph().constant(self().dtype().realPart(), factor));
    }

    default Node exponent() {
        DType dtype = self().dtype();
        return as(dtype.isInexact() ? dtype.promote(DType.FLOAT32) : DType.FLOAT64)
                .then(new ArrayOp.Apply(Operator.EXPONENT, DType.INT32));
    }

    /** Times two to a whole power, which is exact wherever the result can be held. */
    default Node timesTwoTo(Node power) {
        return power.isConstant(0)
                ? self()
                : self().then(new ArrayOp.Apply(Operator.LDEXP, self().dtype()), power.as(DType.INT32));
    }

    default Node dividedByTwoTo(Node power) {
        return power.isConstant(0) ? self() : timesTwoTo(power.negated());
    }

    default boolean isConstant(double value) {
        return self().op() instanceof ArrayOp.Constant constant && constant.value() == value;
    }

    default Node negated() {
        return apply(Operator.NEGATIVE);
    }

    /** The complex numbers that have this real part. */
    default Node withImaginary(Node imaginary) {
        return apply(Operator.FROM_PARTS, imaginary);
    }

    default Node partwise(UnaryOperator<Node> function) {
        return self().dtype().isComplex()
                ? function.apply(real()).withImaginary(function.apply(imaginary()))
                : function.apply(self());
    }

    default Node real() {
        return as(self().dtype().realPart());
    }

    default Node imaginary() {
        return apply(Operator.IMAGINARY);
    }

    default Node conjugate() {
        return self().dtype().isComplex() ? apply(Operator.CONJUGATE) : self();
    }

    default Node abs() {
        return apply(Operator.ABS);
    }

    default Node squaredMagnitude() {
        Node square = real().times(real());
        return self().dtype().isComplex() ? square.plus(imaginary().times(imaginary())) : square;
    }

    default Node isFinite() {
        return apply(Operator.IS_FINITE);
    }

    /** Whether either part is NaN. */
    default Node isNaN() {
        return notEqualTo(self());
    }

    default Node equalTo(Node other) {
        return apply(Operator.EQUAL, other);
    }

    default Node equalTo(double other) {
        return equalTo(number(other));
    }

    default Node notEqualTo(Node other) {
        return apply(Operator.NOT_EQUAL, other);
    }

    default Node atLeast(Node other) {
        return apply(Operator.GREATER_EQUAL, other);
    }

    default Node greaterThan(Node other) {
        return apply(Operator.GREATER, other);
    }

    default Node greaterThan(double other) {
        return greaterThan(number(other));
    }

    default Node lessThan(double other) {
        return number(other).greaterThan(self());
    }

    default Node not() {
        return equalTo(0);
    }

    default Node clamped(double least, double most) {
        return apply(Operator.MAXIMUM, number(least)).apply(Operator.MINIMUM, number(most));
    }

    /** How far each lies above {@code most} or, as a negative number, below {@code least}. */
    default Node excessOver(double least, double most) {
        return minus(clamped(least, most));
    }

    default Node and(Node other) {
        return apply(Operator.MINIMUM, other);
    }

    default Node or(Node other) {
        return apply(Operator.MAXIMUM, other);
    }

    /** {@code ifTrue} where this is not zero, and {@code otherwise} elsewhere. */
    default Node choose(Node ifTrue, Node otherwise) {
        DType result = ifTrue.dtype().promote(otherwise.dtype());
        return as(DType.BOOL).then(new ArrayOp.Apply(Operator.WHERE, result), ifTrue.as(result), otherwise.as(result));
    }

    /** This where {@code condition} holds, and {@code otherwise} elsewhere. */
    default Node where(Node condition, double otherwise) {
        return condition.choose(self(), number(otherwise));
    }
}
