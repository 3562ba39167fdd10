package io.warpline.plan;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A tensor described element by element, in terms of views that broadcast. Making one computes nothing: a step
 * evaluates the whole tree in one pass. A plain number beside an expression takes its dtype.
 */
public sealed interface Expression
        permits View, Expression.Position, Expression.Constant, Expression.Lookup, Expression.Apply {
    /** Each element's own index along one axis, as an int64. It is the offset of a view that has no memory. */
    record Position(View offsets) implements Expression {
        @Override
        public DType dtype() {
            return DType.INT64;
        }

        @Override
        public Shape shape() {
            return offsets.shape();
        }
    }

    /** A scalar that every job of a plan shares. */
    record Constant(DType dtype, double value) implements Expression {
        @Override
        public Shape shape() {
            return Shape.of();
        }
    }

    /** The element that lies {@code index} steps {@code along} from {@code start}, or 0 if there is none. */
    record Lookup(View start, Axis along, Expression index) implements Expression {
        @Override
        public DType dtype() {
            return start.dtype();
        }

        @Override
        public Shape shape() {
            return start.shape().broadcast(index.shape()).orElseThrow();
        }
    }

    /** An operator's result, rounded to {@code dtype}. */
    record Apply(Operator operator, DType dtype, List<Expression> arguments) implements Expression {
        @Override
        public Shape shape() {
            return arguments.stream()
                    .map(Expression::shape)
                    .reduce((left, right) -> left.broadcast(right).orElseThrow())
                    .orElseThrow();
        }
    }

    DType dtype();

    Shape shape();

    /** The indices of an axis of that length, which has {@code axesAfter} axes behind it. */
    static Expression position(long length, int axesAfter) {
        View offsets = new View(Buffer.NONE, 0, List.of(new Axis(length, 1)));
        for (int axis = 0; axis < axesAfter; axis++) {
            offsets = offsets.expand(1);
        }
        return new Position(offsets);
    }

    static Expression identity(DType dtype, long rows, long columns) {
        return position(rows, 1).equalTo(position(columns, 0)).as(dtype);
    }

    /** NaN in each part, or 0 in a dtype that has no NaN. */
    static Expression missing(DType dtype) {
        Expression part = new Constant(dtype.realPart(), dtype.isInexact() ? Double.NaN : 0);
        return dtype.isComplex() ? Operator.FROM_PARTS.of(part, part) : part;
    }

    default Expression as(DType target) {
        return target == dtype() ? this : new Apply(Operator.CAST, target, List.of(this));
    }

    /** In double precision, real or complex. */
    default Expression wide() {
        return as(dtype().promote(DType.FLOAT64));
    }

    /** A scalar of this dtype. */
    default Expression number(double value) {
        return new Constant(dtype(), value);
    }

    default Expression plus(Expression other) {
        return Operator.ADD.of(this, other);
    }

    default Expression plus(double other) {
        return plus(number(other));
    }

    default Expression minus(Expression other) {
        return Operator.SUBTRACT.of(this, other);
    }

    default Expression times(Expression other) {
        return Operator.MULTIPLY.of(this, other);
    }

    default Expression over(Expression other) {
        return Operator.DIVIDE.of(this, other);
    }

    /** Multiplies each part by a real factor, in the wider precision of the two. An infinite part spares the other. */
    default Expression scaled(Expression factor) {
        return partwise(part -> part.times(factor));
    }

    default Expression scaled(double factor) {
        return factor == 1 ? this : scaled(new Constant(dtype().realPart(), factor));
    }

    default Expression exponent() {
        return new Apply(
                Operator.EXPONENT,
                DType.INT32,
                List.of(as(dtype().isInexact() ? dtype().promote(DType.FLOAT32) : DType.FLOAT64)));
    }

    /** Times two to a whole power, which is exact wherever the result can be held. */
    default Expression timesTwoTo(Expression power) {
        return power.equals(Exponents.NO_SHIFT)
                ? this
                : new Apply(Operator.LDEXP, dtype(), List.of(this, power.as(DType.INT32)));
    }

    default Expression overTwoTo(Expression power) {
        return power.equals(Exponents.NO_SHIFT) ? this : timesTwoTo(Operator.NEGATIVE.of(power));
    }

    default Expression partwise(UnaryOperator<Expression> function) {
        return dtype().isComplex()
                ? Operator.FROM_PARTS.of(function.apply(real()), function.apply(imaginary()))
                : function.apply(this);
    }

    default Expression real() {
        return as(dtype().realPart());
    }

    default Expression imaginary() {
        return Operator.IMAGINARY.of(this);
    }

    default Expression conjugate() {
        return dtype().isComplex() ? Operator.CONJUGATE.of(this) : this;
    }

    default Expression abs() {
        return Operator.ABS.of(this);
    }

    default Expression squaredMagnitude() {
        Expression square = real().times(real());
        return dtype().isComplex() ? square.plus(imaginary().times(imaginary())) : square;
    }

    default Expression isFinite() {
        return Operator.IS_FINITE.of(this);
    }

    default Expression equalTo(Expression other) {
        return Operator.EQUAL.of(this, other);
    }

    default Expression equalTo(double other) {
        return equalTo(number(other));
    }

    default Expression above(Expression other) {
        return Operator.GREATER.of(this, other);
    }

    default Expression above(double other) {
        return above(number(other));
    }

    default Expression below(double other) {
        return number(other).above(this);
    }

    default Expression not() {
        return equalTo(0);
    }

    default Expression and(Expression other) {
        return Operator.MINIMUM.of(this, other);
    }

    default Expression or(Expression other) {
        return Operator.MAXIMUM.of(this, other);
    }

    /** {@code ifTrue} where this is not zero, and {@code otherwise} elsewhere. */
    default Expression choose(Expression ifTrue, Expression otherwise) {
        DType result = ifTrue.dtype().promote(otherwise.dtype());
        return new Apply(Operator.WHERE, result, List.of(as(DType.BOOL), ifTrue.as(result), otherwise.as(result)));
    }

    /** This where {@code condition} holds, and {@code otherwise} elsewhere. */
    default Expression where(Expression condition, double otherwise) {
        return condition.choose(this, number(otherwise));
    }
}
