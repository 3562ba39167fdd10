package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The transforms of {@code numpy.fft}. */
final class Fourier {
    private enum Norm {
        BACKWARD,
        ORTHO,
        FORWARD
    }

    private static final Param<Optional<Long>> N = Param.optionalInteger(
            "n",
            "The length of the transform. The input is cut or padded with zeros to fit. With none, its own length.");
    private static final Param<Long> AXIS = Param.integer("axis", -1, "The axis to transform.");
    private static final Param<Norm> NORM = Param.choice(
            "norm", Norm.BACKWARD, "Scales the result: backward by 1, ortho by 1/sqrt(n), forward by 1/n.");

    static final Operation FFT = new Operation(
            "fft",
            "The discrete Fourier transform along one axis.",
            List.of("x"),
            List.of(N, AXIS, NORM),
            Operation.RESULT,
            Fourier::lower);

    private Fourier() {}

    private static List<View> lower(PlanBuilder plan, List<View> inputs, Map<String, String> arguments) {
        View x = inputs.getFirst();
        int axis = Checks.axis(AXIS.from(arguments), x);
        long length = N.from(arguments).orElse(x.length(axis));
        if (length < 1) {
            throw Problem.invalid(
                    "A transform needs 1 point or more, but this one has %d. Check 'n' and the input 'x', of shape %s.",
                    length, x.shape());
        }
        double scale = switch (NORM.from(arguments)) {
            case BACKWARD -> 1;
            case ORTHO -> 1 / Math.sqrt((double) length);
            case FORWARD -> 1 / (double) length;
        };
        DType dtype = x.dtype().isInexact() ? x.dtype().promote(DType.COMPLEX64) : DType.COMPLEX128;

        View rows = fitted(plan, x.moveAxis(axis, -1), length, dtype);
        if (length == 1) {
            return List.of(rows.moveAxis(-1, axis));
        }
        View bins = plan.allocate(dtype, rows.shape());
        plan.add(new Primitive.Fft(rows.value(), bins.value(), length), bins);
        View result = bins.moveAxis(-1, axis);
        if (scale == 1) {
            return List.of(result);
        }
        View scaled = result.isDense() ? result : plan.allocate(dtype, result.shape());
        plan.add(new Primitive.Copy(result, scaled, scale), scaled);
        return List.of(scaled);
    }

    /** Dense rows of exactly {@code length} elements. */
    private static View fitted(PlanBuilder plan, View rows, long length, DType dtype) {
        if (length <= rows.length(-1)) {
            return plan.dense(rows.truncate(length), dtype);
        }
        View padded = plan.zeros(dtype, rows.shape().dropLast(1).append(length));
        plan.copy(rows, padded.truncate(rows.length(-1)));
        return padded;
    }
}
