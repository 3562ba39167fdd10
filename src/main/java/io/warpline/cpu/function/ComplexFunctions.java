package io.warpline.cpu.function;

import org.apache.commons.numbers.complex.Complex;

/** The operators on complex numbers, found by {@link Functions}. The JVM keeps most of these objects in registers. */
public final class ComplexFunctions {

    private ComplexFunctions() {}

    @Vectorises(2)
    public static Complex negative(Complex x) {
        return x.negate();
    }

    public static double abs(Complex x) {
        return x.abs();
    }

    @Vectorises
    public static Complex conjugate(Complex x) {
        return x.conj();
    }

    @Vectorises(0)
    public static double imaginary(Complex x) {
        return x.getImaginary();
    }

    public static double angle(Complex x) {
        return x.arg();
    }

    public static boolean isFinite(Complex x) {
        return x.isFinite();
    }

    public static long exponent(Complex x) {
        return RealFunctions.exponent(Math.max(Math.abs(x.getReal()), Math.abs(x.getImaginary())));
    }

    public static Complex ldexp(Complex x, long power) {
        return Complex.ofCartesian(
                RealFunctions.ldexp(x.getReal(), power), RealFunctions.ldexp(x.getImaginary(), power));
    }

    public static Complex sqrt(Complex x) {
        return x.sqrt();
    }

    public static Complex exp(Complex x) {
        return ComplexMath.exp(x);
    }

    public static Complex log(Complex x) {
        return ComplexMath.log(x);
    }

    public static Complex expm1(Complex x) {
        return ComplexMath.expm1(x);
    }

    public static Complex log1p(Complex x) {
        return ComplexMath.log1p(x);
    }

    public static Complex log2(Complex x) {
        return ComplexMath.log(x).divide(Transcendentals.LN_2);
    }

    public static Complex log10(Complex x) {
        return ComplexMath.log(x).divide(Math.log(10));
    }

    public static Complex sin(Complex x) {
        return x.sin();
    }

    public static Complex cos(Complex x) {
        return x.cos();
    }

    public static Complex tan(Complex x) {
        return tanh(x.multiplyImaginary(1)).multiplyImaginary(-1);
    }

    public static Complex asin(Complex x) {
        return x.asin();
    }

    public static Complex acos(Complex x) {
        return x.acos();
    }

    public static Complex atan(Complex x) {
        return x.atan();
    }

    public static Complex sinh(Complex x) {
        return x.sinh();
    }

    public static Complex cosh(Complex x) {
        return x.cosh();
    }

    /** At infinity the standard gives the zero the sign of the imaginary part, where the library gives it that of a sine. */
    public static Complex tanh(Complex x) {
        return Double.isInfinite(x.getReal())
                ? Complex.ofCartesian(Math.signum(x.getReal()), Math.copySign(0, x.getImaginary()))
                : x.tanh();
    }

    public static Complex asinh(Complex x) {
        return x.asinh();
    }

    public static Complex acosh(Complex x) {
        return x.acosh();
    }

    public static Complex atanh(Complex x) {
        return x.atanh();
    }

    public static Complex sign(Complex x) {
        return ComplexMath.sign(x);
    }

    @Vectorises(2)
    public static Complex add(Complex a, Complex b) {
        return a.add(b);
    }

    @Vectorises(2)
    public static Complex subtract(Complex a, Complex b) {
        return a.subtract(b);
    }

    public static Complex multiply(Complex a, Complex b) {
        return ComplexMath.multiply(a, b);
    }

    /** Double precision has room for any product of single parts. */
    @Vectorises(6)
    public static Complex multiplySingle(Complex a, Complex b) {
        return ComplexMath.plainProduct(a, b);
    }

    public static Complex divide(Complex a, Complex b) {
        return ComplexMath.divide(a, b);
    }

    public static Complex power(Complex a, Complex b) {
        return ComplexMath.power(a, b);
    }

    public static Complex maximum(Complex a, Complex b) {
        return hasNaN(a) || greater(a, b) ? a : b;
    }

    public static Complex minimum(Complex a, Complex b) {
        return hasNaN(a) || greater(b, a) ? a : b;
    }

    public static boolean equal(Complex a, Complex b) {
        return a.getReal() == b.getReal() && a.getImaginary() == b.getImaginary();
    }

    public static boolean notEqual(Complex a, Complex b) {
        return !equal(a, b);
    }

    public static boolean greaterEqual(Complex a, Complex b) {
        return greater(a, b) || equal(a, b);
    }

    /** NumPy's order: by real part, then by imaginary part, and false with a NaN anywhere. */
    public static boolean greater(Complex a, Complex b) {
        return a.getReal() == b.getReal()
                ? a.getImaginary() > b.getImaginary()
                : a.getReal() > b.getReal() && !hasNaN(a) && !hasNaN(b);
    }

    public static Complex where(long condition, Complex a, Complex b) {
        return Complex.ofCartesian(
                condition != 0 ? a.getReal() : b.getReal(), condition != 0 ? a.getImaginary() : b.getImaginary());
    }

    public static boolean hasNaN(Complex x) {
        return Double.isNaN(x.getReal()) || Double.isNaN(x.getImaginary());
    }

    /** Double precision has room for the squares of single parts. An infinite part wins over NaN. */
    public static double absSingle(Complex x) {
        double size = Math.sqrt(x.getReal() * x.getReal() + x.getImaginary() * x.getImaginary());
        return Double.isNaN(size) ? Math.hypot(x.getReal(), x.getImaginary()) : size;
    }
}
