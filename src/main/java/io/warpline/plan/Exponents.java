package io.warpline.plan;

import io.warpline.tensor.DType;

/** The binary exponents by which matrices are scaled, to keep numbers clear of overflow and underflow. */
public final class Exponents {
    /** Below that of any number, also when others have been added to it. */
    public static final int OF_ZERO = -8192;

    public static final int OF_NON_FINITE = 8192;

    /**
     * The exponents by which one precision is equilibrated. {@code equilibration.cuh} has the same.
     *
     * @param ordinary the largest entries of ordinary rows and columns lie within it, either way
     * @param ceiling no matrix is lifted past it, so that the squares of its entries fit
     * @param highest nothing is left above it, so that sums have room to grow
     * @param digits makes every subnormal number normal
     */
    public record Bounds(int ordinary, int ceiling, int highest, int digits) {
        /** Rows whose exponents differ by no more than this are alike: they cost the pivots little accuracy. */
        public static final int ROW_SPREAD = 5;

        /** A sparse matrix that has a poor start would need many more. */
        public static final int MAX_SWEEPS = 64;

        /** Lines whose shifts change by less have settled. A band whose pivots would be wrong still moves its last line by nearly 1. */
        public static final double SETTLED = 0.5;

        /** If the shifts of the rows and those of the columns both lie further apart, sweeps alone may not find the units. */
        public static final int WIDE_SPREAD = 16;

        /** Shifts that follow a lopsided band drift apart along it. They are not taken if they spread this many times as far. */
        public static final int MAX_SPREAD_GROWTH = 2;

        /** Nor past this, where a zero's exponent could be shifted among those of numbers. */
        public static final int MAX_SPREAD = 3000;

        public static Bounds of(DType dtype) {
            return isSingle(dtype) ? new Bounds(32, 56, 112, 24) : new Bounds(256, 480, 1000, 53);
        }

        /** The product of two entries below it may be subnormal. */
        public int tiny() {
            return -2 * ordinary;
        }

        /** How far to enlarge a matrix whose exponents lie between these. The libraries go wrong on a subnormal pivot. */
        public int liftFor(int least, int top) {
            return Math.max(0, Math.min(tiny() - least, ceiling - top));
        }
    }

    private Exponents() {}

    public static boolean isSingle(DType dtype) {
        return dtype.realPart() == DType.FLOAT32;
    }
}
