package io.warpline.pipeline;

import io.warpline.ops.Param;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number that is written in a step, with all its digits. Each use gives it a dtype.
 *
 * @param exact null for NaN and the infinities. {@code value} is also infinite for a number past its range.
 */
public record Literal(double value, @Nullable BigDecimal exact, Digits digits) {
    private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+");

    /** Throws a {@link NumberFormatException} unless the text is one number, or names an infinity. */
    public static Literal parse(String text) {
        String written = text.strip();
        double value = Param.real(written);
        if (Names.lower(written).contains("inf")) {
            return nonFinite(value);
        }
        BigDecimal exact = new BigDecimal(written);
        return new Literal(
                value == 0 && written.startsWith("-") ? -0.0 : value,
                exact,
                WHOLE.matcher(written).matches() ? Digits.of(exact.toBigInteger()) : Digits.FRACTIONAL);
    }

    static Literal nonFinite(double value) {
        return new Literal(value, null, Digits.FRACTIONAL);
    }

    /** The nearest number of a floating-point dtype, which may be infinite. One past float64's range stays as it is. */
    public Literal roundedTo(DType dtype) {
        MemorySegment element = MemorySegment.ofArray(new long[1]);
        Elements.put(element, dtype, 0, value, 0);
        double held = Elements.real(element, dtype, 0);
        return Double.isFinite(value) && Double.isInfinite(held) ? nonFinite(held) : this;
    }

    /** Its word in the table of a job's numbers. Throws a {@link Problem} if the dtype, which is real, cannot hold it. */
    public long wordAs(DType dtype) {
        MemorySegment element = MemorySegment.ofArray(new long[1]);
        if (dtype.isInexact()) {
            Elements.put(element, dtype, 0, value, 0);
            double held = Elements.real(element, dtype, 0);
            if (Double.isFinite(held) || exact == null) {
                return Double.doubleToRawLongBits(held);
            }
        } else if (exact != null
                && Double.isFinite(value)
                && exact.stripTrailingZeros().scale() <= 0) {
            BigInteger whole = exact.signum() == 0 ? BigInteger.ZERO : exact.toBigInteger();
            Elements.putInteger(element, dtype, 0, whole.longValue());
            long held = Elements.integer(element, dtype, 0);
            if (whole.equals(
                    dtype == DType.UINT64 ? new BigInteger(Long.toUnsignedString(held)) : BigInteger.valueOf(held))) {
                return held;
            }
        }
        throw Problem.invalid(
                "The number %s is read as %s here, which cannot hold it. Give it a dtype that can.",
                exact == null ? Double.toString(value) : exact.toString(), dtype.label());
    }
}
