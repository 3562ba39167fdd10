package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Writes variances, norms and {@code logsumexp} as plain reductions. */
public final class Statistics {
    public static final Rewrite<ReduceOp.Statistic> EXPAND = new Rewrite<>(ReduceOp.Statistic.class, (node, op) -> {
        Reduction over = new Reduction(node.input(0), op.axes());
        return switch (op) {
            case ReduceOp.Variance variance -> spread(over, variance.freedom(), variance.root());
            case ReduceOp.Norm norm -> norm(over, norm.order());
            case ReduceOp.LogSumExp _ -> logSumExp(over);
        };
    });

    /** What one pass loses stays well within the 29 bits that float64 has beyond float32. */
    private static final long MAX_ONE_PASS_LENGTH = 1 << 22;

    /** A long variance starts from the mean of one element in so many. */
    private static final int SAMPLING = 8;

    private static final long MIN_SAMPLED_LENGTH = 1 << 13;

    /** Brings the square of the largest float64, or of the smallest, well within range. */
    private static final double RESCUE = 0x1p600;

    /** Beside a larger sum, what its squares have lost to underflow is nothing. */
    private static final double MIN_PLAIN_SQUARES = 0x1p-900;

    private Statistics() {}

    /** A plain sum of squares would lose the digits of a small spread around a large mean. So it takes two passes, or one from near the mean. */
    private static Node spread(Reduction over, double freedom, boolean root) {
        DType dtype = over.x().dtype();
        Optional<Reduction> sample = dtype.isComplex() || over.x().isEmpty() ? Optional.empty() : sampleOf(over);
        if (sample.isPresent() && !(root && over.mayBeExtreme())) {
            Node centre = sample.get().length() == 1
                    ? sample.get().x().wide()
                    : sample.get().mean(sample.get().x());
            Node variance = varianceOf(over, momentsOf(over, over.x().wide().minus(centre)), freedom);
            return root ? variance.apply(Operator.SQRT) : variance;
        }
        if (sample.isPresent() && !over.x().base().op().isFusible()) {
            return deviationWithRescue(over, sample.get(), freedom);
        }
        Node x = over.x().wide();
        if (!root || !over.mayBeExtreme()) {
            Node squares = over.sum(x.minus(over.mean(x)).squaredMagnitude());
            Node variance = squares.dividedBy(squares.number(freedom));
            return root ? variance.apply(Operator.SQRT) : variance;
        }
        Node lowered = x.scaled(1 / RESCUE);
        // Real sums share a kernel as the parts of one number.
        Node both = over.sum(dtype.isComplex() ? x : x.withImaginary(lowered));
        Node sum = dtype.isComplex() ? both : both.real();
        UnaryOperator<Node> mean = total -> total.partwise(part -> part.dividedBy(part.number((double) over.length())));
        return rootOfSquares(
                over,
                x.minus(mean.apply(sum)),
                lowered.minus(mean.apply(dtype.isComplex() ? over.sum(lowered) : both.imaginary())),
                x.scaled(RESCUE).minus(mean.apply(sum.scaled(RESCUE))),
                freedom);
    }

    /**
     * The root of the sum of the squares over a divisor, given the elements as they are, and divided and multiplied by {@link #RESCUE}. Those
     * serve if the plain sum overflows or underflows. No sum waits for another, so one pass can find all three (Blue, 1978).
     */
    private static Node rootOfSquares(Reduction over, Node plain, Node lowered, Node raised, double divisor) {
        Node sum = over.sum(plain.squaredMagnitude());
        Node others = over.sum(lowered.squaredMagnitude().withImaginary(raised.squaredMagnitude()));
        Node fits = sum.isFinite();
        Node isTiny = sum.lessThan(MIN_PLAIN_SQUARES).and(others.imaginary().isFinite());
        Node squares = isTiny.choose(others.imaginary(), fits.choose(sum, others.real()));
        Node unit = sum.number(1).where(fits, RESCUE).where(isTiny.not(), 1 / RESCUE);
        return squares.dividedBy(squares.number(divisor)).apply(Operator.SQRT).times(unit);
    }

    /**
     * The mean of one element in k lies within the root of k deviations of the whole mean, so a pass from there loses at most a factor of k.
     * Empty if a second pass would cost little, as a fused kernel has its line at hand.
     */
    private static Optional<Reduction> sampleOf(Reduction over) {
        Node x = over.x();
        if ((x.dtype() == DType.FLOAT32 || x.dtype() == DType.FLOAT16) && over.length() <= MAX_ONE_PASS_LENGTH) {
            Node first = x;
            for (int axis : over.axes()) {
                first = first.slice(axis, 0, 1);
            }
            return Optional.of(new Reduction(first, over.axes()));
        }
        return over.axes().stream()
                .filter(axis -> over.length() >= MIN_SAMPLED_LENGTH && x.length(axis) >= SAMPLING)
                .findFirst()
                .map(axis -> new Reduction(x.slice(axis, 0, Math.ceilDiv(x.length(axis), SAMPLING)), over.axes()));
    }

    /** The sums of the differences from a centre and of their squares, as the two parts of one complex number. */
    private static Node momentsOf(Reduction over, Node differences) {
        return over.sum(differences.withImaginary(differences.times(differences)));
    }

    private static Node varianceOf(Reduction over, Node moments, double freedom) {
        Node total = moments.real();
        Node squares = moments.imaginary().minus(total.times(total.dividedBy(total.number((double) over.length()))));
        return squares.dividedBy(squares.number(freedom));
    }

    /** A second pass scales the lines whose squares have overflowed or underflowed. It looks the others up out of range, and so reads none. */
    private static Node deviationWithRescue(Reduction over, Reduction sample, double freedom) {
        Node x = over.x();
        Node centres = sample.mean(sample.x().withImaginary(sample.x().scaled(1 / RESCUE)));
        Node plain = momentsOf(over, x.minus(centres.real()));
        Node fits = plain.imaginary().isFinite();
        Node isTiny = plain.imaginary().lessThan(MIN_PLAIN_SQUARES);
        Node serves = fits.and(isTiny.not());
        Node lowering = plain.real().number(1).where(fits, 1 / RESCUE);
        Node raising = lowering.number(RESCUE).where(isTiny, 1);
        int axis = over.axes().getLast();
        Node again = x.lookUp(axis, x.indices(axis).where(serves.not(), -1));
        Node rescued = momentsOf(
                over,
                again.times(lowering)
                        .minus(fits.choose(centres.real(), centres.imaginary()))
                        .times(raising));
        return varianceOf(over, serves.choose(plain, rescued), freedom)
                .apply(Operator.SQRT)
                .dividedBy(lowering.times(raising));
    }

    private static Node norm(Reduction over, double order) {
        Node x = over.x().wide();
        if (order == 0) {
            return over.sum(x.as(DType.BOOL));
        }
        if (order == 1) {
            return over.sum(x.abs());
        }
        if (order == 2) {
            return over.mayBeExtreme()
                    ? rootOfSquares(over, x, x.scaled(1 / RESCUE), x.scaled(RESCUE), 1)
                    : over.sum(x.squaredMagnitude()).apply(Operator.SQRT);
        }
        Node dominant = over.fold(order > 0 ? Reducer.MAX : Reducer.MIN, x.abs());
        if (Double.isInfinite(order)) {
            return dominant;
        }
        // Measured in the dominant element, no term is above 1.
        Node unit = dominant.where(dominant.isFinite().and(dominant.greaterThan(0)), 1);
        Node powers = over.sum(x.abs().dividedBy(unit).apply(Operator.POWER, unit.number(order)));
        return powers.apply(Operator.POWER, unit.number(1 / order)).times(unit);
    }

    /** The largest real terms stay out of the sum, so that the others still count when they are tiny beside them. */
    private static Node logSumExp(Reduction over) {
        Node x = over.x().wide();
        Node largest = over.fold(Reducer.MAX, x.real());
        if (x.dtype().isComplex() || over.length() == 0) {
            Node shift = largest.where(largest.isFinite(), 0);
            return over.sum(x.minus(shift).apply(Operator.EXP))
                    .apply(Operator.LOG)
                    .plus(shift);
        }
        Node ties = over.sum(x.equalTo(largest));
        Node rest = over.sum(x.minus(largest).apply(Operator.EXP).where(largest.greaterThan(x), 0));
        return rest.plus(ties.plus(-1)).apply(Operator.LOG1P).plus(largest);
    }
}
