package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Formula;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/**
 * Unscaled discrete Fourier transforms along one axis, whose input is cut or padded with zeros to fit the length. Several
 * axes are transformed one after another, so their number has no limit.
 *
 * <p>A real transform of odd length is done as a complex one. Its rows would not have the alignment that cuFFT needs.
 *
 * @param dtype complex, and the precision of the work
 */
record Dft(PlanBuilder plan, DType dtype) {
    /** Padding a transform of this much would take too much memory. */
    private static final long MIN_BYTES_FOR_ANY_LENGTH = 64L << 20;

    View complex(View x, int axis, long length, boolean inverse) {
        if (!deservesPlan(x, axis, length)) {
            return byChirps(x.moveAxis(axis, -1), length, inverse).moveAxis(-1, axis);
        }
        View rows = fitted(x.moveAxis(axis, -1), length, dtype);
        return (length == 1 ? rows : transform(rows, length, dtype, length, inverse)).moveAxis(-1, axis);
    }

    /** The scaled transform of the last axis in one step, with the steps that make {@code x}, if the back end has one. */
    Optional<Expression> fused(Expression x, Span span, boolean inverse, double scale) {
        Shape shape = x.shape();
        if (!plan.capabilities().has(Capabilities.Trait.FUSED_FFT)
                || span.axis() != shape.rank() - 1
                || span.length() != shape.length(-1)
                || !Primitive.FusedFft.takes(span.length(), dtype)) {
            return Optional.empty();
        }
        Formula formula = new Formula(x.as(dtype));
        List<View> operands = formula.operands().stream()
                .map(operand -> operand.broadcastTo(shape))
                .toList();
        LoopNest rows = LoopNest.overJobs(
                operands.stream().map(operand -> operand.dropLast(1)).toArray(View[]::new));
        LoopNest along = LoopNest.within(
                operands.stream().map(operand -> List.of(operand.axis(-1))).toList());
        View target = plan.allocate(dtype, shape);
        plan.add(new Primitive.FusedFft(formula, rows, along, inverse, scale, target.value()), target);
        return Optional.of(target);
    }

    /** The bins of real samples, up to the middle one. */
    View fromReal(View x, int axis, long length) {
        long bins = length / 2 + 1;
        if (!hasRealPlan(x, axis, length)) {
            return complex(x, axis, length, false).slice(axis, 0, bins);
        }
        return transform(fitted(x.moveAxis(axis, -1), length, dtype.realPart()), length, dtype, bins, false)
                .moveAxis(-1, axis);
    }

    /** The real samples that have these bins. As in NumPy, the bins that must be real have their imaginary part ignored. */
    View toReal(View x, int axis, long length) {
        long bins = length / 2 + 1;
        long given = Math.min(bins, x.length(axis));
        View source = x.moveAxis(axis, -1).slice(-1, 0, given);
        boolean direct = hasRealPlan(x, axis, length);
        Shape shape = source.shape().with(-1, direct ? bins : length);
        // Always a copy, which the transform may destroy.
        View rows = given < bins ? plan.zeros(dtype, shape) : plan.allocate(dtype, shape);
        Expression bin = Expression.position(given, 0);
        plan.assign(
                rows.slice(-1, 0, given),
                bin.equalTo(0).or(bin.plus(bin).equalTo((double) length)).choose(source.real(), source));
        if (direct) {
            return transform(rows, length, dtype.realPart(), length, true).moveAxis(-1, axis);
        }
        plan.assign(
                rows.slice(-1, bins, length - bins),
                rows.slice(-1, length - bins, length - bins, -1).conjugate());
        return plan.view(complex(rows, -1, length, true).moveAxis(-1, axis).real());
    }

    /** Dense rows of exactly {@code length} elements. */
    View fitted(View rows, long length, DType rowDtype) {
        if (length <= rows.length(-1)) {
            return plan.rowMajor(rows.slice(-1, 0, length).as(rowDtype));
        }
        View padded = plan.zeros(rowDtype, rows.shape().with(-1, length));
        plan.assign(padded.slice(-1, 0, rows.length(-1)), rows);
        return padded;
    }

    /** Where plans are costly, small jobs get one only for common lengths, so that ever new lengths hold nobody up. */
    boolean plansAnyLength(Shape shape) {
        return !plan.capabilities().has(Capabilities.Trait.COSTLY_FFT_PLANS)
                || shape.elementCount() * dtype.sizeBytes() >= MIN_BYTES_FOR_ANY_LENGTH;
    }

    private boolean hasRealPlan(View x, int axis, long length) {
        return length % 2 == 0 && deservesPlan(x, axis, length);
    }

    private boolean deservesPlan(View x, int axis, long length) {
        return Primitive.Fft.isCommon(length) || plansAnyLength(x.shape().with(axis, length));
    }

    /**
     * Bluestein's method. As 2 j k = j^2 + k^2 - (k - j)^2, the transform is a convolution with a chirp, between two
     * multiplications by it, and the convolution can be padded to a power of two.
     */
    private View byChirps(View rows, long length, boolean inverse) {
        long padded = Long.highestOneBit(2 * length - 1) * 2;
        Expression index = Expression.position(length, 0);
        Expression square = index.times(index);
        // Whole turns are taken off exactly, so the angle keeps its digits.
        Expression turns =
                square.as(DType.FLOAT64).scaled(0.5 / (double) length).as(DType.INT64);
        Expression angle = square.minus(turns.times(turns.number(2.0 * (double) length)))
                .as(DType.FLOAT64)
                .scaled((inverse ? Math.PI : -Math.PI) / (double) length);
        View chirp = plan.view(
                Operator.EXP.of(Operator.FROM_PARTS.of(angle.number(0), angle)).as(dtype));

        // Lookups past the end are the padding.
        Expression place = Expression.position(padded, 0);
        Expression distance =
                Operator.MINIMUM.of(place, place.number((double) padded).minus(place));
        View kernel =
                complex(plan.view(chirp.lookUp(0, distance).conjugate().scaled(1 / (double) padded)), 0, padded, false);
        View given = rows.slice(-1, 0, Math.min(length, rows.length(-1)));
        View work = plan.view(given.lookUp(-1, place).as(dtype).times(chirp.lookUp(0, place)));
        View spectrum = complex(work, -1, padded, false);
        plan.assign(spectrum, spectrum.times(kernel));
        plan.add(new Primitive.Fft(spectrum.value(), work.value(), padded, true), work);
        return plan.view(work.slice(-1, 0, length).times(chirp));
    }

    private View transform(View rows, long length, DType targetDtype, long targetLength, boolean inverse) {
        View target = plan.allocate(targetDtype, rows.shape().with(-1, targetLength));
        plan.addReading(rows, new Primitive.Fft(rows.value(), target.value(), length, inverse), target);
        return target;
    }
}
