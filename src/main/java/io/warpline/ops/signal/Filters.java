package io.warpline.ops.signal;

import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.Optional;

/** Operations that slide a window over signals or images. */
public final class Filters {
    private enum Mode {
        FULL,
        SAME,
        VALID
    }

    private static final List<Long> MEDIAN_SIZES = List.of(3L, 5L, 7L);

    private static final Param<Mode> MODE = Param.choice(
            "mode",
            Mode.FULL,
            "The whole convolution, its middle with the lengths of a along the convolved axes, or only where the inputs overlap fully.");
    private static final Param<Optional<List<Long>>> AXES = Param.integers(
                    "axes",
                    "The axes to convolve along; the others broadcast. With none, all of them, batch axes included.")
            .optional();
    private static final Param<Long> SIZE = Param.integer("size", "The side of the window: 3, 5 or 7.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("fftconvolve", "Convolves two tensors of one rank, through their spectra.")
                    .example("mode=same axes=1", "3 20, 1 4")
                    .inputs("a", "b")
                    .params(MODE, AXES)
                    .result(Filters::convolve),
            Operation.named(
                            "median_filter",
                            "The median of a square window around each pixel, over the last two axes. The edges reflect.")
                    .example("size=3", "2 4 5")
                    .params(SIZE)
                    .result(Filters::median));

    private Filters() {}

    private static Node median(Call call) {
        long size = call.get(SIZE);
        if (!MEDIAN_SIZES.contains(size)) {
            throw Problem.invalid("The parameter 'size' must be one of %s, but is %d.", MEDIAN_SIZES, size);
        }
        return call.real("x", 2).then(new SignalOp.Median((int) size));
    }

    private static Node convolve(Call call) {
        Node a = call.input("a");
        Node b = call.input("b");
        if (a.rank() != b.rank()) {
            throw Problem.invalid(
                    "The inputs 'a', of shape %s, and 'b', of shape %s, must have one rank. Use expand_dims on the shorter.",
                    a.shape(), b.shape());
        }
        DType dtype = ResultTypes.working(a, b);
        if (a.isEmpty() || b.isEmpty()) {
            return a.graph().zeros(new TensorType(dtype, Shape.of(0)));
        }
        List<Integer> axes = convolvedAxes(call, a, b);
        List<Integer> named = call.axesOrAll(call.get(AXES), "a");
        Node result =
                axes.isEmpty() ? a.as(dtype).times(b) : a.as(dtype).then(new SignalOp.Convolve(axes), b.as(dtype));
        for (int axis = 0; axis < a.rank(); axis++) {
            long full = result.length(axis);
            long kept = switch (call.get(MODE)) {
                case FULL -> full;
                case SAME -> named.contains(axis) ? a.length(axis) : full;
                case VALID -> axes.contains(axis) ? Math.abs(a.length(axis) - b.length(axis)) + 1 : full;
            };
            result = result.slice(axis, (full - kept) / 2, kept);
        }
        return result;
    }

    /** Where an input has length 1, convolving is the same as broadcasting, and such an axis is left out. */
    private static List<Integer> convolvedAxes(Call call, Node a, Node b) {
        List<Integer> named = call.axesOrAll(call.get(AXES), "a");
        if (named.isEmpty() && a.rank() > 0) {
            throw Problem.invalid("The parameter 'axes' must name an axis.");
        }
        Checks.batchOf("a", a.without(named).shape(), "b", b.without(named).shape());
        List<Integer> axes = named.stream()
                .filter(axis -> a.length(axis) > 1 && b.length(axis) > 1)
                .sorted()
                .toList();
        if (call.get(MODE) == Mode.VALID
                && axes.stream().anyMatch(axis -> a.length(axis) < b.length(axis))
                && axes.stream().anyMatch(axis -> a.length(axis) > b.length(axis))) {
            throw Problem.invalid(
                    "With mode=valid, one of 'a', of shape %s, and 'b', of shape %s, must be at least as long as the other along every axis.",
                    a.shape(), b.shape());
        }
        return axes;
    }
}
