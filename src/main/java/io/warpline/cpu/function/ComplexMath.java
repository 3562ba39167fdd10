package io.warpline.cpu.function;

import io.warpline.plan.Exponents;
import org.apache.commons.numbers.complex.Complex;

/** The complex functions for which the library overflows on the way, or differs from NumPy. {@code complex_math.cuh} has the same. */
final class ComplexMath {
    /** Its exponential fits float64. */
    private static final double EXPONENTIAL_STEP = 700;

    /** Whole exponents up to this are multiplied out. Past it, every float64 is even. */
    private static final double MAX_MULTIPLIED_EXPONENT = 0x1p53;

    /** A number and a power of two. The product of two such numbers fits, however large the powers are. */
    private record Extended(Complex number, int shift) {
        private static final int MAX_EXPONENT = 500;

        /** Far past overflow, and far short of an int's. */
        private static final int MAX_SHIFT = 1 << 20;

        static Extended of(Complex x, int shift) {
            int exponent = (int) ComplexFunctions.exponent(x);
            boolean stays = Math.abs(exponent) <= MAX_EXPONENT || !x.isFinite() || exponent == Exponents.OF_ZERO;
            int excess = stays ? 0 : exponent;
            return new Extended(shifted(x, -excess), Math.clamp((long) shift + excess, -MAX_SHIFT, MAX_SHIFT));
        }

        Extended times(Extended other) {
            return of(plainProduct(number, other.number), shift + other.shift);
        }
    }

    private ComplexMath() {}

    /** A large real part is taken in steps, since a small sine or cosine may bring its exponential back into range. */
    static Complex exp(Complex x) {
        if (!x.isFinite() || x.getReal() <= EXPONENTIAL_STEP || x.getImaginary() == 0) {
            return x.exp();
        }
        double rest = x.getReal();
        Complex result = Complex.ofCis(x.getImaginary());
        for (int steps = 0; steps < 2 && rest > EXPONENTIAL_STEP; steps++) {
            result = result.multiply(Math.exp(EXPONENTIAL_STEP));
            rest -= EXPONENTIAL_STEP;
        }
        return result.multiply(Math.exp(rest));
    }

    /** The library enlarges both parts for the sake of a subnormal one, and a large one then loses digits or overflows. */
    static Complex log(Complex x) {
        double major = Math.max(Math.abs(x.getReal()), Math.abs(x.getImaginary()));
        double minor = Math.min(Math.abs(x.getReal()), Math.abs(x.getImaginary()));
        return minor < Double.MIN_NORMAL && major > 0x1p-900 ? Complex.ofCartesian(Math.log(major), x.arg()) : x.log();
    }

    static Complex expm1(Complex x) {
        if (!(Math.abs(x.getReal()) < 1)) {
            return exp(x).subtract(1);
        }
        double grown = Math.expm1(x.getReal());
        double halfSine = Math.sin(x.getImaginary() / 2);
        // Adding 0 clears the sign of a zero, as the standard asks.
        return Complex.ofCartesian(
                grown * Math.cos(x.getImaginary()) - 2 * halfSine * halfSine + 0.0,
                (grown + 1) * Math.sin(x.getImaginary()));
    }

    static Complex log1p(Complex x) {
        double real = x.getReal();
        double imaginary = x.getImaginary();
        if (!(Math.abs(real) < 0.5 && Math.abs(imaginary) < 0.5)) {
            return log(x.add(1));
        }
        return Complex.ofCartesian(
                Math.log1p(real * (2 + real) + imaginary * imaginary) / 2, Math.atan2(imaginary, 1 + real));
    }

    /** As in NumPy, a number with one infinite part points along that axis. */
    static Complex sign(Complex x) {
        if (isZero(x)) {
            return Complex.ZERO;
        }
        if (!ComplexFunctions.hasNaN(x) && Double.isInfinite(x.getReal()) != Double.isInfinite(x.getImaginary())) {
            return Double.isInfinite(x.getReal())
                    ? Complex.ofCartesian(Math.signum(x.getReal()), 0)
                    : Complex.ofCartesian(0, Math.signum(x.getImaginary()));
        }
        Complex scaled = x.multiply(roomFor(x));
        return scaled.divide(scaled.abs());
    }

    static Complex plainProduct(Complex a, Complex b) {
        return Complex.ofCartesian(
                a.getReal() * b.getReal() - a.getImaginary() * b.getImaginary(),
                a.getReal() * b.getImaginary() + a.getImaginary() * b.getReal());
    }

    /** Where both parts of a product fit, its terms are less than twice the largest number. */
    static Complex multiply(Complex a, Complex b) {
        Complex plain = plainProduct(a, b);
        if (plain.isFinite()) {
            return plain;
        }
        Complex again = plainProduct(a.multiply(0.5), b).multiply(2);
        return again.isFinite() ? again : plain;
    }

    static Complex divide(Complex a, Complex b) {
        if (isZero(b)) {
            return a.divide(0.0);
        }
        double ofA = roomFor(a);
        double ofB = roomFor(b);
        return smith(a.multiply(ofA), b.multiply(ofB)).multiply(ofB / ofA);
    }

    static Complex power(Complex base, Complex exponent) {
        double whole = exponent.getReal();
        if (isZero(exponent)) {
            return Complex.ONE;
        }
        if (isZero(base)) {
            return whole > 0 ? Complex.ZERO : Complex.ofCartesian(Double.NaN, Double.NaN);
        }
        if (exponent.getImaginary() != 0 || Math.abs(whole) > MAX_MULTIPLIED_EXPONENT || whole != Math.rint(whole)) {
            return exp(log(base).multiply(exponent));
        }
        if (whole == 1) {
            return base;
        }
        Extended factor = Extended.of(base, 0);
        Extended result = factor;
        long count = (long) Math.abs(whole);
        for (long bit = Long.highestOneBit(count) / 2; bit > 0; bit /= 2) {
            result = (count & bit) == 0
                    ? result.times(result)
                    : result.times(result).times(factor);
        }
        return whole < 0
                ? shifted(smith(Complex.ONE, result.number), -result.shift)
                : shifted(result.number, result.shift);
    }

    /** A power of two by which the sums of Smith's method neither overflow nor are subnormal. */
    private static double roomFor(Complex x) {
        double size = Math.max(Math.abs(x.getReal()), Math.abs(x.getImaginary()));
        return size > 0x1p1022 ? 0.25 : size < 0x1p-969 ? 0x1p106 : 1;
    }

    /** Smith's division, as in NumPy. The library follows C, which differs at infinities. */
    private static Complex smith(Complex a, Complex b) {
        if (Math.abs(b.getReal()) < Math.abs(b.getImaginary())) {
            return smith(
                    Complex.ofCartesian(a.getImaginary(), -a.getReal()),
                    Complex.ofCartesian(b.getImaginary(), -b.getReal()));
        }
        double ratio = b.getImaginary() / b.getReal();
        return Complex.ofCartesian(a.getReal() + a.getImaginary() * ratio, a.getImaginary() - a.getReal() * ratio)
                .divide(b.getReal() + b.getImaginary() * ratio);
    }

    private static Complex shifted(Complex x, int by) {
        return Complex.ofCartesian(Math.scalb(x.getReal(), by), Math.scalb(x.getImaginary(), by));
    }

    private static boolean isZero(Complex x) {
        return x.getReal() == 0 && x.getImaginary() == 0;
    }
}
