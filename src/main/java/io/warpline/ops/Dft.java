package io.warpline.ops;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;

/**
 * Unscaled discrete Fourier transforms along one axis, whose input is cut or padded with zeros to fit the length. Several
 * axes are transformed one after another, so their number has no limit.
 *
 * <p>A real transform of odd length is done as a complex one. Its rows would not have the alignment that cuFFT needs.
 *
 * @param dtype complex, and the precision of the work
 */
record Dft(PlanBuilder plan, DType dtype) {
    View complex(View x, int axis, long length, boolean inverse) {
        View rows = fitted(x.moveAxis(axis, -1), length, dtype);
        return (length == 1 ? rows : transform(rows, length, dtype, length, inverse)).moveAxis(-1, axis);
    }

    /** The bins of real samples, up to the middle one. */
    View fromReal(View x, int axis, long length) {
        long bins = length / 2 + 1;
        if (length % 2 == 1) {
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
        Shape shape = source.shape().with(-1, length % 2 == 0 ? bins : length);
        // Always a copy, which the transform may destroy.
        View rows = given < bins ? plan.zeros(dtype, shape) : plan.allocate(dtype, shape);
        Expression bin = Expression.position(given, 0);
        plan.assign(
                rows.slice(-1, 0, given),
                bin.equalTo(0).or(bin.plus(bin).equalTo((double) length)).choose(source.real(), source));
        if (length % 2 == 0) {
            return transform(rows, length, dtype.realPart(), length, true).moveAxis(-1, axis);
        }
        plan.assign(
                rows.slice(-1, bins, bins - 1),
                rows.slice(-1, bins - 1, bins - 1, -1).conjugate());
        return plan.view(complex(rows, -1, length, true).moveAxis(-1, axis).real());
    }

    /** Dense rows of exactly {@code length} elements. */
    View fitted(View rows, long length, DType rowDtype) {
        if (length <= rows.length(-1)) {
            return plan.dense(rows.slice(-1, 0, length).as(rowDtype));
        }
        View padded = plan.zeros(rowDtype, rows.shape().with(-1, length));
        plan.assign(padded.slice(-1, 0, rows.length(-1)), rows);
        return padded;
    }

    private View transform(View rows, long length, DType targetDtype, long targetLength, boolean inverse) {
        View target = plan.allocate(targetDtype, rows.shape().with(-1, targetLength));
        plan.add(new Primitive.Fft(rows.value(), target.value(), length, inverse), target);
        return target;
    }
}
