package io.warpline.cuda.codegen.code;

import io.warpline.plan.Operator;
import io.warpline.tensor.DType;

/**
 * What some code asks of each part of a multiprocessor, for one warp.
 *
 * @param instructions of every kind
 * @param doubles those in double precision
 * @param slow those of the narrow unit that converts between dtypes, and starts roots, quotients and exponentials
 * @param cacheCycles of the first-level cache, which also serves shared memory and shuffles
 * @param fetchedBytes from beyond that cache
 * @param size how many instructions it is written with
 */
public record Cost(
        double instructions, double doubles, double slow, double cacheCycles, double fetchedBytes, double size) {
    /** Of code without loops. */
    public Cost(double instructions, double doubles, double slow, double cacheCycles, double fetchedBytes) {
        this(instructions, doubles, slow, cacheCycles, fetchedBytes, instructions);
    }

    public static final Cost NONE = of(0);
    public static final Cost ONE = of(1);

    /** The instructions of an exponential. */
    private static final double FUNCTION = 20;

    /** With their checks for overflow. */
    private static final double COMPLEX_PRODUCT = 9;

    private static final double MODULUS = 18;
    private static final double COMPLEX_QUOTIENT = 36;

    public static Cost of(double instructions) {
        return new Cost(instructions, 0, 0, 0, 0);
    }

    /** Of so many operations on real numbers of this dtype's precision. A card does those on long integers by halves. */
    public static Cost of(double operations, DType dtype) {
        int halves = !dtype.isInexact() && dtype.sizeBytes() == Long.BYTES ? 2 : 1;
        return new Cost(halves * operations, dtype.realPart() == DType.FLOAT64 ? operations : 0, 0, 0, 0);
    }

    /** Of a product that is added to a sum. */
    public static Cost ofProduct(DType dtype) {
        return of(dtype.isComplex() ? 4 : 1, dtype);
    }

    public static Cost ofShuffles(double words) {
        return new Cost(words, 0, 0, words, 0);
    }

    public static Cost of(Operator operator, DType arguments, DType result) {
        int parts = arguments.isComplex() ? 2 : 1;
        return switch (operator) {
            case CAST -> arguments.realPart() == result.realPart() ? NONE : new Cost(parts, 0, parts, 0, 0);
            case CONJUGATE, IMAGINARY, FROM_PARTS -> NONE;
            case ADD, SUBTRACT -> of(parts, arguments);
            default -> {
                double operations = switch (arguments.isComplex() ? operator : Operator.CAST) {
                    case MULTIPLY -> COMPLEX_PRODUCT;
                    case ABS -> MODULUS;
                    case DIVIDE -> COMPLEX_QUOTIENT;
                    default -> operator.operations(arguments, FUNCTION);
                };
                yield of(operations, arguments)
                        .plus(new Cost(0, 0, operations > 4 && operator != Operator.MULTIPLY ? 1 : 0, 0, 0));
            }
        };
    }

    public Cost plus(Cost other) {
        return new Cost(
                instructions + other.instructions,
                doubles + other.doubles,
                slow + other.slow,
                cacheCycles + other.cacheCycles,
                fetchedBytes + other.fetchedBytes,
                size + other.size);
    }

    public Cost times(double count) {
        return new Cost(
                instructions * count,
                doubles * count,
                slow * count,
                cacheCycles * count,
                fetchedBytes * count,
                size * count);
    }

    /** The same work, in loops of so many trips. */
    public Cost inLoops(double trips) {
        return new Cost(instructions, doubles, slow, cacheCycles, fetchedBytes, size / trips);
    }
}
