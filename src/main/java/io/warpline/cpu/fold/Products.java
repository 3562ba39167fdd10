package io.warpline.cpu.fold;

import java.util.Arrays;

/** Floating-point products. Each keeps its exponent apart, so that it overflows only if the result does. */
final class Products extends RunningFold {
    /** Past this, every mantissa overflows or vanishes. */
    private static final int MAX_EXPONENT = 4096;

    /** A real number within it either way is not rescaled, since the product of two such numbers fits. */
    private static final int ORDINARY_EXPONENT = 400;

    private final boolean isComplex;
    private final double[] real;
    private final double[] imaginary;
    private final long[] exponents;

    Products(boolean isComplex, int capacity) {
        this.isComplex = isComplex;
        this.real = new double[capacity];
        this.imaginary = new double[capacity];
        this.exponents = new long[capacity];
    }

    @Override
    void clear() {
        Arrays.fill(real, 0, outputs, 1);
        Arrays.fill(imaginary, 0, outputs, 0);
        Arrays.fill(exponents, 0, outputs, 0);
    }

    @Override
    public void addRow(Object[] parts, int output, int first, int count) {
        for (int place = first; place < first + count; place++) {
            multiply(output, parts, place);
        }
    }

    @Override
    public void addColumns(Object[] parts, int length) {
        for (int next = 0; next < length; next++) {
            for (int output = 0; output < outputs; output++) {
                multiply(output, parts, next * outputs + output);
            }
        }
    }

    @Override
    void scan(Object[] parts, int output, int first, int step, int count, Object[] running) {
        for (int index = 0; index < count; index++) {
            multiply(output, parts, first + index * step);
            write(output, running, first + index * step);
        }
    }

    @Override
    public void combine(Fold later) {
        Products other = (Products) later;
        Object[] mantissas = other.mantissas();
        for (int output = 0; output < outputs; output++) {
            multiply(output, mantissas, output);
            exponents[output] += other.exponents[output];
        }
    }

    @Override
    public Object[] results() {
        Object[] results = mantissas();
        for (int output = 0; output < outputs; output++) {
            write(output, results, output);
        }
        return results;
    }

    private Object[] mantissas() {
        return new Object[] {real, imaginary};
    }

    private void multiply(int output, Object[] parts, int place) {
        double re = ((double[]) parts[0])[place];
        double im = isComplex ? ((double[]) parts[1])[place] : 0;
        int ofFactor = excessOf(re, im);
        re = shifted(re, -ofFactor);
        im = shifted(im, -ofFactor);
        double productRe = isComplex ? real[output] * re - imaginary[output] * im : real[output] * re;
        double productIm = isComplex ? real[output] * im + imaginary[output] * re : 0;
        int ofProduct = excessOf(productRe, productIm);
        real[output] = shifted(productRe, -ofProduct);
        imaginary[output] = shifted(productIm, -ofProduct);
        exponents[output] += ofFactor + ofProduct;
    }

    private void write(int output, Object[] parts, int place) {
        int exponent = Math.clamp(exponents[output], -MAX_EXPONENT, MAX_EXPONENT);
        ((double[]) parts[0])[place] = shifted(real[output], exponent);
        if (isComplex) {
            ((double[]) parts[1])[place] = shifted(imaginary[output], exponent);
        }
    }

    /** A complex number is always brought near 1, which leaves its smaller part the most room. */
    private int excessOf(double re, double im) {
        double size = Math.max(Math.abs(re), Math.abs(im));
        int exponent = Math.getExponent(size);
        boolean stays = (!isComplex && Math.abs(exponent) <= ORDINARY_EXPONENT) || size == 0 || !Double.isFinite(size);
        return stays ? 0 : exponent;
    }

    private static double shifted(double x, int by) {
        return by == 0 ? x : Math.scalb(x, by);
    }
}
