package io.warpline.cuda.compile;

import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The dtypes of a term that applies an operator, and of the terms that it reads. */
record Signature(DType result, List<DType> arguments) {
    /** Arithmetic widens bool and float16 first. */
    private static final List<DType> NUMBERS = DType.ALL.stream()
            .filter(dtype -> dtype != DType.BOOL && dtype != DType.FLOAT16)
            .toList();

    private static final List<DType> INEXACT =
            NUMBERS.stream().filter(DType::isInexact).toList();
    private static final List<DType> REAL = List.of(DType.FLOAT32, DType.FLOAT64);

    /** Every way in which a formula may apply it. */
    static List<Signature> allOf(Operator operator) {
        Stream<Signature> all = switch (operator) {
            case CAST -> DType.ALL.stream().flatMap(result -> each(DType.ALL, 1, _ -> result));
            case NEGATIVE -> each(NUMBERS, 1, dtype -> dtype);
            case ABS, IMAGINARY -> each(NUMBERS, 1, DType::realPart);
            case ANGLE -> each(INEXACT, 1, DType::realPart);
            case IS_FINITE -> each(NUMBERS, 1, _ -> DType.BOOL);
            case EXPONENT -> each(INEXACT, 1, _ -> DType.INT32);
            case LDEXP -> INEXACT.stream().map(dtype -> new Signature(dtype, List.of(dtype, DType.INT32)));
            case CONJUGATE, SQRT, EXP, LOG, LOG10 -> each(INEXACT, 1, dtype -> dtype);
            case LOG_ONE_PLUS -> each(REAL, 1, dtype -> dtype);
            case ADD, SUBTRACT, MULTIPLY, POWER, MAXIMUM, MINIMUM -> each(NUMBERS, 2, dtype -> dtype);
            case DIVIDE -> each(INEXACT, 2, dtype -> dtype);
            case EQUAL, GREATER -> each(NUMBERS, 2, _ -> DType.BOOL);
            case FROM_PARTS -> each(REAL, 2, dtype -> dtype.promote(DType.COMPLEX64));
            case WHERE -> DType.ALL.stream().map(dtype -> new Signature(dtype, List.of(DType.BOOL, dtype, dtype)));
        };
        return all.toList();
    }

    private static Stream<Signature> each(List<DType> dtypes, int arity, UnaryOperator<DType> resultOf) {
        return dtypes.stream().map(dtype -> new Signature(resultOf.apply(dtype), Collections.nCopies(arity, dtype)));
    }
}
