package io.warpline.ops.array;

import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/** The numbers of {@code arange}. Whole ones keep every digit, as Python's integers do. */
record Progression(Bound start, Bound stop, Bound step) {
    /** A finite number, and whether it was written as a whole one. If not, it is a double. */
    record Bound(BigDecimal value, boolean isWhole) {
        static final Bound ZERO = new Bound(BigDecimal.ZERO, true);

        private static final Pattern WHOLE = Pattern.compile("[+-]?\\d{1,300}");

        static Bound parse(String text) {
            return WHOLE.matcher(text).matches()
                    ? new Bound(new BigDecimal(text), true)
                    : new Bound(new BigDecimal(Param.real(text)), false);
        }

        /** Exact for two whole numbers. Otherwise both are doubles first. */
        BigDecimal with(Bound other, BinaryOperator<BigDecimal> operator) {
            return isWhole && other.isWhole
                    ? operator.apply(value, other.value)
                    : operator.apply(new BigDecimal(value.doubleValue()), new BigDecimal(other.value.doubleValue()));
        }
    }

    Node in(GraphBuilder graph, Optional<DType> given) {
        DType dtype = given.orElse(isWhole() ? DType.INT64 : DType.FLOAT64);
        if (dtype == DType.BOOL) {
            throw Problem.invalid("The parameter 'dtype' of arange cannot be bool.");
        }
        Node index = graph.iota(count());
        // As in NumPy, the step is the distance between the first two numbers once they are in the dtype.
        BigDecimal second = start.with(step, BigDecimal::add);
        if (dtype.isInexact()) {
            Node first = graph.constant(dtype.realPart(), start.value.doubleValue());
            if (index.length(0) < 2) {
                return first.as(dtype).broadcastTo(index.shape());
            }
            Node gap = first.number(second.doubleValue()).minus(first);
            DType working = first.dtype().promote(DType.FLOAT32);
            return index.as(working).times(gap).plus(first).as(dtype);
        }
        BigInteger first = start.value.toBigInteger();
        BigInteger gap = (start.isWhole && step.isWhole ? second : rounded(second))
                .toBigInteger()
                .subtract(first);
        if (!index.isEmpty()) {
            requireHeld(first, dtype);
            requireHeld(given.isPresent() ? first : first.add(gap.multiply(BigInteger.valueOf(count() - 1))), dtype);
        }
        Node offsets = gap.equals(BigInteger.ONE) ? index : index.times(int64(graph, gap.longValue()));
        return (first.signum() == 0 ? offsets : offsets.plus(int64(graph, first.longValue()))).as(dtype);
    }

    private boolean isWhole() {
        return start.isWhole && stop.isWhole && step.isWhole;
    }

    private long count() {
        if (step.value.signum() == 0) {
            throw Problem.invalid("The parameter 'step' cannot be 0.");
        }
        BigDecimal span = stop.with(start, BigDecimal::subtract);
        if (span.signum() != step.value.signum()) {
            return 0;
        }
        double count = isWhole()
                ? span.divide(step.value, 0, RoundingMode.CEILING).doubleValue()
                : Math.max(1, Math.ceil(span.doubleValue() / step.value.doubleValue()));
        if (count > Shape.MAX_ELEMENTS) {
            throw Problem.tooLarge("The range has more than %d numbers.", Shape.MAX_ELEMENTS);
        }
        return (long) count;
    }

    private static BigDecimal rounded(BigDecimal exact) {
        return new BigDecimal(Math.clamp(exact.doubleValue(), -Double.MAX_VALUE, Double.MAX_VALUE));
    }

    private static void requireHeld(BigInteger number, DType dtype) {
        int bits = dtype.sizeBytes() * Byte.SIZE;
        boolean isHeld = dtype.kind() == DType.Kind.SIGNED
                ? number.bitLength() < bits
                : number.signum() >= 0 && number.bitLength() <= bits;
        if (!isHeld) {
            throw Problem.invalid("The range has the number %s, which %s does not hold.", number, dtype.label());
        }
    }

    /** A constant is a double, so a number with more digits takes two. */
    private static Node int64(GraphBuilder graph, long value) {
        long low = Math.abs((double) value) < 0x1p53 ? 0 : value & 0xffff;
        Node high = graph.constant(DType.INT64, (double) (value - low));
        return low == 0 ? high : high.plus((double) low);
    }
}
