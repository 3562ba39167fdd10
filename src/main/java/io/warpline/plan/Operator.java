package io.warpline.plan;

import io.warpline.tensor.DType;
import java.util.stream.Stream;

/** A function of single elements. Each back end implements them all. */
public enum Operator {
    CAST,
    NEGATIVE,
    ABS,
    CONJUGATE,
    IMAGINARY,
    ANGLE,
    IS_FINITE,
    /** The binary exponent of the larger part, as an int32. {@link Exponents} has those of zero, infinity and NaN. */
    EXPONENT,
    /** Each part of the first argument times two to the power of the second, which is an int32. */
    LDEXP,
    SQRT,
    EXP,
    LOG,
    LOG10,
    /** Of real numbers only. */
    LOG_ONE_PLUS,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    POWER,
    MAXIMUM,
    MINIMUM,
    EQUAL,
    GREATER,
    /** A complex number, from its real and imaginary parts. */
    FROM_PARTS,
    /** The second argument where the first is true, and the third elsewhere. */
    WHERE;

    /** This operator of arguments that broadcast, promoted to one dtype as in NumPy. */
    public Expression of(Expression... arguments) {
        DType dtype = Stream.of(arguments)
                .map(Expression::dtype)
                .reduce(DType::promote)
                .orElseThrow();
        DType working = switch (dtype) {
            case BOOL -> DType.INT32;
            case FLOAT16 -> DType.FLOAT32;
            default -> dtype;
        };
        return new Expression.Apply(
                        this,
                        resultOf(working),
                        Stream.of(arguments)
                                .map(argument -> argument.as(working))
                                .toList())
                .as(resultOf(dtype));
    }

    private DType resultOf(DType arguments) {
        return switch (this) {
            case IS_FINITE, EQUAL, GREATER -> DType.BOOL;
            case ABS, IMAGINARY, ANGLE -> arguments.realPart();
            case FROM_PARTS -> arguments.promote(DType.COMPLEX64);
            default -> arguments;
        };
    }
}
