package io.warpline.tensor;

import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * What decides the dtype of bare numbers, which came without one: how they were written, and what can hold every digit of them.
 *
 * @param areWhole whether none has a point or an exponent
 * @param fitFloat whether each whole one is a float64, or the shortest spelling of one
 * @param haveNumbers whether any is a number, and not true or false
 */
public record Digits(boolean areWhole, boolean fitSigned, boolean fitUnsigned, boolean fitFloat, boolean haveNumbers) {
    /** Of no values at all. */
    public static final Digits NONE = new Digits(true, true, true, true, false);

    public static final Digits TRUTH_VALUES = new Digits(false, false, false, true, false);

    /** Of whole numbers from 0 to 2^53. */
    public static final Digits SMALL = new Digits(true, true, true, true, true);

    public static final Digits FRACTIONAL = new Digits(false, false, false, true, true);

    private static final Digits SMALL_NEGATIVE = new Digits(true, true, false, true, true);
    private static final int FLOAT_BITS = 53;

    public static Digits of(long whole) {
        return whole >> FLOAT_BITS == 0
                ? SMALL
                : whole >> FLOAT_BITS == -1 ? SMALL_NEGATIVE : of(BigInteger.valueOf(whole));
    }

    public static Digits of(BigInteger whole) {
        BigDecimal exact = new BigDecimal(whole);
        double near = whole.doubleValue();
        return new Digits(
                true,
                whole.bitLength() < Long.SIZE,
                whole.signum() >= 0 && whole.bitLength() <= Long.SIZE,
                Double.isFinite(near)
                        && (exact.compareTo(new BigDecimal(near)) == 0
                                || exact.compareTo(BigDecimal.valueOf(near)) == 0),
                true);
    }

    public boolean areTruthValues() {
        return equals(TRUTH_VALUES);
    }

    /** Of these numbers and the others together. */
    public Digits and(Digits other) {
        return equals(other)
                ? this
                : new Digits(
                        areWhole && other.areWhole,
                        fitSigned && other.fitSigned,
                        fitUnsigned && other.fitUnsigned,
                        fitFloat && other.fitFloat,
                        haveNumbers || other.haveNumbers);
    }
}
