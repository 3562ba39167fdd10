package io.warpline.cpu.runtime;

import io.warpline.tensor.DType;

/** One thread's running sum of products of real or complex elements, in double precision. */
public final class ProductSum {
    private final boolean isComplex;
    private double real;
    private double imaginary;

    public ProductSum(DType dtype) {
        this.isComplex = dtype.isComplex();
    }

    /** Adds the product of an element of each. */
    public void add(Doubles left, long ofLeft, Doubles right, long ofRight) {
        if (isComplex) {
            double a = left.get(2 * ofLeft);
            double b = left.get(2 * ofLeft + 1);
            double c = right.get(2 * ofRight);
            double d = right.get(2 * ofRight + 1);
            real += a * c - b * d;
            imaginary += a * d + b * c;
        } else {
            real += left.get(ofLeft) * right.get(ofRight);
        }
    }

    /** Writes the sum as one element, and starts again from zero. */
    public void moveTo(Doubles target, long element) {
        if (isComplex) {
            target.set(2 * element, real);
            target.set(2 * element + 1, imaginary);
        } else {
            target.set(element, real);
        }
        real = 0;
        imaginary = 0;
    }
}
