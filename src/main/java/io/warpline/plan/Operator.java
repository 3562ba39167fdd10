package io.warpline.plan;

import com.google.errorprone.annotations.Immutable;
import io.warpline.tensor.DType;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table of functions of single elements. Each back end has a function of the same name for each row. A row with a summary is also
 * an operation of the catalogue, which takes an integer as the narrowest floating-point dtype that holds it.
 */
public enum Operator {
    CAST(1, Domain.ANY, Cost.PLAIN),
    NEGATIVE(1, Domain.NUMBERS, Cost.PLAIN),
    ABS(1, Domain.NUMBERS, Cost.PLAIN, DType::realPart),
    CONJUGATE(1, Domain.INEXACT, Cost.PLAIN),
    IMAGINARY(1, Domain.NUMBERS, Cost.PLAIN, DType::realPart),
    ANGLE(1, Domain.INEXACT, Cost.FUNCTION, DType::realPart),
    IS_FINITE(1, Domain.NUMBERS, Cost.PLAIN, _ -> DType.BOOL),
    /** The binary exponent of the larger part. {@link Exponents} has those of zero, infinity and NaN. */
    EXPONENT(1, Domain.INEXACT, Cost.PLAIN, _ -> DType.INT32),
    /** Each part of the first argument times two to the power of the second, which is an int32. */
    LDEXP(2, Domain.INEXACT, Cost.PLAIN),
    SIGN(1, Domain.NUMBERS, Cost.PLAIN),
    FLOOR(1, Domain.REAL, Cost.PLAIN),
    CEIL(1, Domain.REAL, Cost.PLAIN),
    /** The nearest whole number, and the even one of two. */
    ROUND(1, Domain.REAL, Cost.PLAIN),
    SQRT(1, Domain.INEXACT, Cost.DIVISION, "The square root."),
    EXP(1, Domain.INEXACT, Cost.FUNCTION, "e to the power of x."),
    EXPM1(1, Domain.INEXACT, Cost.FUNCTION, "exp(x) - 1, accurate for small x."),
    LOG(1, Domain.INEXACT, Cost.FUNCTION, "The natural logarithm."),
    LOG1P(1, Domain.INEXACT, Cost.FUNCTION, "log(1 + x), accurate for small x."),
    LOG2(1, Domain.INEXACT, Cost.FUNCTION, "The logarithm to base 2."),
    LOG10(1, Domain.INEXACT, Cost.FUNCTION, "The logarithm to base 10."),
    SIN(1, Domain.INEXACT, Cost.FUNCTION, "The sine of an angle in radians."),
    COS(1, Domain.INEXACT, Cost.FUNCTION, "The cosine of an angle in radians."),
    TAN(1, Domain.INEXACT, Cost.FUNCTION, "The tangent of an angle in radians."),
    ASIN(1, Domain.INEXACT, Cost.FUNCTION, "The inverse sine, in radians."),
    ACOS(1, Domain.INEXACT, Cost.FUNCTION, "The inverse cosine, in radians."),
    ATAN(1, Domain.INEXACT, Cost.FUNCTION, "The inverse tangent, in radians."),
    SINH(1, Domain.INEXACT, Cost.FUNCTION, "The hyperbolic sine."),
    COSH(1, Domain.INEXACT, Cost.FUNCTION, "The hyperbolic cosine."),
    TANH(1, Domain.INEXACT, Cost.FUNCTION, "The hyperbolic tangent."),
    ASINH(1, Domain.INEXACT, Cost.FUNCTION, "The inverse hyperbolic sine."),
    ACOSH(1, Domain.INEXACT, Cost.FUNCTION, "The inverse hyperbolic cosine."),
    ATANH(1, Domain.INEXACT, Cost.FUNCTION, "The inverse hyperbolic tangent."),
    ERF(1, Domain.REAL, Cost.FUNCTION),
    ERFC(1, Domain.REAL, Cost.FUNCTION),
    /** The normal deviate that 64 random bits stand for. Every back end gives the same bits. */
    SINGLE_NORMAL(1, Domain.WORDS, Cost.FUNCTION, _ -> DType.FLOAT32),
    DOUBLE_NORMAL(1, Domain.WORDS, Cost.POWER, _ -> DType.FLOAT64),
    ADD(2, Domain.NUMBERS, Cost.PLAIN),
    SUBTRACT(2, Domain.NUMBERS, Cost.PLAIN),
    MULTIPLY(2, Domain.NUMBERS, Cost.PLAIN),
    DIVIDE(2, Domain.INEXACT, Cost.DIVISION),
    /** The quotient, rounded down. An integer divided by 0 gives 0. */
    FLOOR_DIVIDE(2, Domain.ORDERED, Cost.DIVISION),
    /** What {@link #FLOOR_DIVIDE} leaves, which has the divisor's sign. */
    REMAINDER(2, Domain.ORDERED, Cost.FUNCTION),
    POWER(2, Domain.NUMBERS, Cost.POWER),
    COPYSIGN(2, Domain.REAL, Cost.PLAIN, "The magnitude of a with the sign of b."),
    NEXT_AFTER(2, Domain.REAL, Cost.PLAIN),
    AND(2, Domain.INTEGERS, Cost.PLAIN),
    OR(2, Domain.INTEGERS, Cost.PLAIN),
    XOR(2, Domain.INTEGERS, Cost.PLAIN),
    /** A count that is negative or past the width shifts every bit out. */
    SHIFT_LEFT(2, Domain.INTEGERS, Cost.PLAIN),
    /** Likewise. A signed integer keeps its sign. */
    SHIFT_RIGHT(2, Domain.INTEGERS, Cost.PLAIN),
    MAXIMUM(2, Domain.NUMBERS, Cost.PLAIN),
    MINIMUM(2, Domain.NUMBERS, Cost.PLAIN),
    EQUAL(2, Domain.NUMBERS, Cost.PLAIN, _ -> DType.BOOL),
    NOT_EQUAL(2, Domain.NUMBERS, Cost.PLAIN, _ -> DType.BOOL),
    GREATER(2, Domain.NUMBERS, Cost.PLAIN, _ -> DType.BOOL),
    GREATER_EQUAL(2, Domain.NUMBERS, Cost.PLAIN, _ -> DType.BOOL),
    /** A complex number, from its real and imaginary parts. */
    FROM_PARTS(2, Domain.REAL, Cost.PLAIN, parts -> parts.promote(DType.COMPLEX64)),
    /** The 64 random bits of a seed, a stream and a position. An even position and the next share a block of Philox4x32-10. */
    PHILOX(3, Domain.WORDS, Cost.POWER),
    /** From such bits, their position and a span: a random number below the span, where 0 stands for 2^64. */
    RANDOM_BELOW(3, Domain.WORDS, Cost.DIVISION),
    /** The second argument where the first is true, and the third elsewhere. */
    WHERE(3, Domain.ANY, Cost.PLAIN);

    /** The dtypes of a term that applies an operator, and of the terms that it reads. */
    public record Signature(DType result, List<DType> arguments) {}

    /** The dtypes that an operator works in. Arithmetic widens bool and float16 first. */
    private enum Domain {
        ANY,
        NUMBERS,
        ORDERED,
        INTEGERS,
        WORDS,
        INEXACT,
        REAL;

        boolean has(DType dtype) {
            return switch (this) {
                case ANY -> true;
                case NUMBERS -> dtype != DType.BOOL && dtype != DType.FLOAT16;
                case ORDERED -> NUMBERS.has(dtype) && !dtype.isComplex();
                case INTEGERS -> NUMBERS.has(dtype) && !dtype.isInexact();
                case WORDS -> dtype == DType.UINT64;
                case INEXACT -> NUMBERS.has(dtype) && dtype.isInexact();
                case REAL -> INEXACT.has(dtype) && !dtype.isComplex();
            };
        }
    }

    private enum Cost {
        PLAIN,
        DIVISION,
        FUNCTION,
        POWER
    }

    @Immutable
    private interface ResultRule {
        DType of(DType arguments);
    }

    private static final double COMPLEX_COST = 4;

    private final int arity;
    private final Domain domain;
    private final Cost cost;
    private final ResultRule result;
    private final @Nullable String summary;

    Operator(int arity, Domain domain, Cost cost) {
        this(arity, domain, cost, dtype -> dtype, null);
    }

    Operator(int arity, Domain domain, Cost cost, ResultRule result) {
        this(arity, domain, cost, result, null);
    }

    Operator(int arity, Domain domain, Cost cost, String summary) {
        this(arity, domain, cost, dtype -> dtype, summary);
    }

    Operator(int arity, Domain domain, Cost cost, ResultRule result, @Nullable String summary) {
        this.arity = arity;
        this.domain = domain;
        this.cost = cost;
        this.result = result;
        this.summary = summary;
    }

    public int arity() {
        return arity;
    }

    public boolean isRandom() {
        return this == PHILOX;
    }

    public boolean takes(DType arguments) {
        return domain.has(arguments);
    }

    public DType resultOf(DType arguments) {
        return result.of(arguments);
    }

    /** Every way in which a formula may apply it. */
    public List<Signature> signatures() {
        return DType.ALL.stream()
                .filter(domain::has)
                .flatMap(dtype -> switch (this) {
                    case CAST -> DType.ALL.stream().map(result -> new Signature(result, List.of(dtype)));
                    case LDEXP -> Stream.of(new Signature(dtype, List.of(dtype, DType.INT32)));
                    case WHERE -> Stream.of(new Signature(dtype, List.of(DType.BOOL, dtype, dtype)));
                    default -> Stream.of(new Signature(resultOf(dtype), Collections.nCopies(arity, dtype)));
                })
                .toList();
    }

    public Optional<String> summary() {
        return Optional.ofNullable(summary);
    }

    /** About how many additions it takes as long as, on a device where the exponential takes {@code function}. */
    public double operations(DType arguments, double function) {
        double real = switch ((this == ABS || this == SIGN) && arguments.isComplex() ? Cost.DIVISION : cost) {
            case PLAIN -> 1;
            case DIVISION -> function / 2;
            case FUNCTION -> function;
            case POWER -> 3 * function;
        };
        return real * (arguments.isComplex() ? COMPLEX_COST : 1);
    }
}
