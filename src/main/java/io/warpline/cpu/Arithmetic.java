package io.warpline.cpu;

import io.warpline.plan.Exponents;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.LongBinaryOperator;
import org.apache.commons.numbers.complex.Complex;

/** The operators, in double precision or 64 bits, with the result rounded to its dtype. */
final class Arithmetic {
    private Arithmetic() {}

    /** Computes one slot of {@code result} from the same slot of the arguments. */
    static IntConsumer of(Operator operator, List<Column> arguments, Column result) {
        Column a = arguments.getFirst();
        Column b = arguments.getLast();
        return switch (operator) {
            case CAST -> slot -> result.convert(slot, a, slot);
            case WHERE -> slot -> result.convert(slot, a.bits[slot] != 0 ? arguments.get(1) : b, slot);
            case MAXIMUM -> slot -> result.convert(slot, a.isNaN(slot) || a.isAbove(slot, b, slot) ? a : b, slot);
            case MINIMUM -> slot -> result.convert(slot, a.isNaN(slot) || b.isAbove(slot, a, slot) ? a : b, slot);
            case GREATER -> slot -> result.setFlag(slot, a.isAbove(slot, b, slot));
            case EQUAL ->
                slot -> result.setFlag(
                        slot,
                        a.dtype.isInexact()
                                ? a.real[slot] == b.real[slot] && a.imaginary[slot] == b.imaginary[slot]
                                : a.bits[slot] == b.bits[slot]);
            case IS_FINITE ->
                slot -> result.setFlag(slot, Double.isFinite(a.realAt(slot)) && Double.isFinite(a.imaginaryAt(slot)));
            case EXPONENT -> slot -> result.setBits(slot, exponentOf(a.real[slot], a.imaginary[slot]));
            case LDEXP ->
                slot -> result.set(
                        slot, Math.scalb(a.real[slot], (int) b.bits[slot]), Math.scalb(a.imaginary[slot], (int)
                                b.bits[slot]));
            case IMAGINARY -> slot -> result.set(slot, a.imaginaryAt(slot), 0);
            case ANGLE -> slot -> result.set(slot, Math.atan2(a.imaginary[slot], a.real[slot]), 0);
            case CONJUGATE -> slot -> result.set(slot, a.real[slot], -a.imaginary[slot]);
            case FROM_PARTS -> slot -> result.set(slot, a.real[slot], b.real[slot]);
            case NEGATIVE, ABS, SQRT, EXP, LOG, LOG10, LOG_ONE_PLUS, ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER ->
                byKind(operator, a, b, result);
        };
    }

    static Complex multiply(Complex a, Complex b) {
        return Complex.ofCartesian(
                a.getReal() * b.getReal() - a.getImaginary() * b.getImaginary(),
                a.getReal() * b.getImaginary() + a.getImaginary() * b.getReal());
    }

    /** See {@link Operator#EXPONENT}. */
    static int exponentOf(double real, double imaginary) {
        double size = Math.max(Math.abs(real), Math.abs(imaginary));
        if (size < Double.MIN_NORMAL) {
            return size == 0 ? Exponents.OF_ZERO : Math.getExponent(size * 0x1p64) - 64;
        }
        return Double.isFinite(size) ? Math.getExponent(size) : Exponents.OF_NON_FINITE;
    }

    private static IntConsumer byKind(Operator operator, Column a, Column b, Column result) {
        if (a.dtype.isComplex()) {
            BinaryOperator<Complex> function = ofComplex(operator);
            return slot -> result.set(slot, function.apply(a.complexAt(slot), b.complexAt(slot)));
        }
        if (a.dtype.isInexact()) {
            DoubleBinaryOperator function = ofReals(operator);
            return slot -> result.set(slot, function.applyAsDouble(a.real[slot], b.real[slot]), 0);
        }
        LongBinaryOperator function = ofIntegers(operator, a.dtype.kind() == DType.Kind.SIGNED);
        return slot -> result.setBits(slot, function.applyAsLong(a.bits[slot], b.bits[slot]));
    }

    private static LongBinaryOperator ofIntegers(Operator operator, boolean signed) {
        return switch (operator) {
            case NEGATIVE -> (x, _) -> -x;
            case ABS -> (x, _) -> signed ? Math.abs(x) : x;
            case ADD -> Long::sum;
            case SUBTRACT -> (a, b) -> a - b;
            case MULTIPLY -> (a, b) -> a * b;
            case POWER -> Arithmetic::power;
            default -> throw new IllegalArgumentException(operator + " takes no integers");
        };
    }

    private static DoubleBinaryOperator ofReals(Operator operator) {
        return switch (operator) {
            case NEGATIVE -> (x, _) -> -x;
            case ABS -> (x, _) -> Math.abs(x);
            case SQRT -> (x, _) -> Math.sqrt(x);
            case EXP -> (x, _) -> Math.exp(x);
            case LOG -> (x, _) -> Math.log(x);
            case LOG10 -> (x, _) -> Math.log10(x);
            case LOG_ONE_PLUS -> (x, _) -> Math.log1p(x);
            case ADD -> Double::sum;
            case SUBTRACT -> (a, b) -> a - b;
            case MULTIPLY -> (a, b) -> a * b;
            case DIVIDE -> (a, b) -> a / b;
            // Java gives NaN for these, where C and NumPy give 1.
            case POWER -> (a, b) -> a == 1 || (a == -1 && Double.isInfinite(b)) ? 1 : Math.pow(a, b);
            default -> throw new IllegalArgumentException(operator + " takes no real numbers");
        };
    }

    private static BinaryOperator<Complex> ofComplex(Operator operator) {
        return switch (operator) {
            case NEGATIVE -> (x, _) -> x.negate();
            case ABS -> (x, _) -> Complex.ofCartesian(x.abs(), 0);
            case SQRT -> (x, _) -> x.sqrt();
            case EXP -> (x, _) -> ComplexMath.exp(x);
            case LOG -> (x, _) -> ComplexMath.log(x);
            case LOG10 -> (x, _) -> ComplexMath.log(x).divide(Math.log(10));
            case ADD -> Complex::add;
            case SUBTRACT -> Complex::subtract;
            case MULTIPLY -> ComplexMath::multiply;
            case DIVIDE -> ComplexMath::divide;
            case POWER -> ComplexMath::power;
            default -> throw new IllegalArgumentException(operator + " takes no complex numbers");
        };
    }

    private static long power(long base, long exponent) {
        long result = 1;
        for (long rest = exponent; rest != 0; base *= base, rest >>>= 1) {
            result *= (rest & 1) == 1 ? base : 1;
        }
        return result;
    }
}
