package io.warpline.ops.signal;

import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;

/**
 * A convolution of two tensors, and the ways to compute it.
 *
 * @param named the axes that the call names
 * @param axes those of them along which both inputs are longer than 1. Along the others, convolving is the same as broadcasting.
 */
record Convolution(Node a, Node b, Mode mode, List<Integer> named, List<Integer> axes) {
    enum Mode {
        FULL,
        SAME,
        VALID
    }

    enum Method {
        AUTO,
        DIRECT,
        FFT
    }

    static final Param<Mode> MODE = Param.choice(
            "mode",
            Mode.FULL,
            "The whole convolution, its middle with the lengths of a along the convolved axes, or only where the inputs overlap fully.");
    static final Param<Method> METHOD = Param.choice(
            "method",
            Method.AUTO,
            "Whether to sum products or to multiply spectra. With auto, the quicker, but always direct for integers.");
    static final Param<Optional<List<Long>>> AXES = Param.integers(
                    "axes",
                    "The axes to convolve along; the others broadcast. With none, all of them, batch axes included.")
            .optional();

    /** The products of a filter that take as long as the transforms do for one element and one doubling of their size. */
    private static final double PRODUCTS_PER_DOUBLING = 4;

    /** How many of those one product takes in a sum over windows, which several axes need. */
    private static final double WINDOW_WEIGHT = 1.5;

    /** So few take less time than starting the transforms' kernels. */
    private static final double FEW_PRODUCTS = 1 << 16;

    /** A reduction spreads one sum over the device, and a filter does not. */
    private static final long MAX_LONE_SUMS = 64;

    static Node fftconvolve(Call call) {
        Node a = call.input("a");
        Node b = secondInput(call);
        DType dtype = ResultTypes.working(a, b);
        return a.isEmpty() || b.isEmpty()
                ? a.graph().zeros(new TensorType(dtype, Shape.of(0)))
                : of(call, a.as(dtype), b.as(dtype)).throughSpectra();
    }

    static Node convolve(Call call) {
        return byMethod(call, secondInput(call));
    }

    static Node correlate(Call call) {
        Node b = secondInput(call).conjugate();
        for (int axis : call.axesOrAll(call.get(AXES), "a")) {
            b = b.flip(axis);
        }
        return byMethod(call, b);
    }

    private static Node secondInput(Call call) {
        Node a = call.input("a");
        Node b = call.input("b");
        if (a.rank() != b.rank()) {
            throw Problem.invalid(
                    "The inputs 'a', of shape %s, and 'b', of shape %s, must have one rank. Use expand_dims on the shorter.",
                    a.shape(), b.shape());
        }
        return b;
    }

    private static Node byMethod(Call call, Node b) {
        Node a = call.input("a");
        if (a.isEmpty() || b.isEmpty()) {
            throw Problem.invalid(
                    "The inputs 'a', of shape %s, and 'b', of shape %s, must not be empty.", a.shape(), b.shape());
        }
        DType dtype = ResultTypes.product(call, a, b);
        boolean isWhole = !a.dtype().isInexact() && !b.dtype().isInexact();
        Method method = call.get(METHOD);
        DType working = dtype.isInexact() || method == Method.FFT ? ResultTypes.working(dtype) : DType.INT64;
        Convolution convolution = of(call, a.as(working), b.as(working));
        if (method == Method.DIRECT || (method == Method.AUTO && (isWhole || convolution.isQuickerDirectly()))) {
            return convolution.directly().as(dtype);
        }
        Node result = convolution.throughSpectra();
        return (isWhole ? result.apply(Operator.ROUND) : result).as(dtype);
    }

    private static Convolution of(Call call, Node a, Node b) {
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
        return new Convolution(a, b, call.get(MODE), named, axes);
    }

    private long full(int axis) {
        return axes.contains(axis) ? a.length(axis) + b.length(axis) - 1 : Math.max(a.length(axis), b.length(axis));
    }

    private long kept(int axis) {
        return switch (mode) {
            case FULL -> full(axis);
            case SAME -> named.contains(axis) ? a.length(axis) : full(axis);
            case VALID -> axes.contains(axis) ? Math.abs(a.length(axis) - b.length(axis)) + 1 : full(axis);
        };
    }

    private long start(int axis) {
        return (full(axis) - kept(axis)) / 2;
    }

    /** The product of some length over the convolved axes. */
    private double size(IntToLongFunction length) {
        return axes.stream().mapToDouble(length::applyAsLong).reduce(1, (product, factor) -> product * factor);
    }

    private boolean isQuickerDirectly() {
        double full = size(this::full);
        double products = size(this::kept) * Math.min(size(a::length), size(b::length));
        return products <= FEW_PRODUCTS
                || products * (axes.size() > 1 ? WINDOW_WEIGHT : 1)
                        <= PRODUCTS_PER_DOUBLING * full * Math.log(2 * full) / Math.log(2);
    }

    private Node throughSpectra() {
        return cropped(axes.isEmpty() ? a.times(b) : a.then(new SignalOp.Convolve(axes), b), a.axes());
    }

    private Node directly() {
        if (axes.isEmpty()) {
            return cropped(a.times(b), a.axes());
        }
        boolean swaps = size(b::length) > size(a::length);
        Node x = swaps ? b : a;
        Node taps = swaps ? a : b;
        int axis = axes.getFirst();
        boolean filters =
                axes.size() == 1 && a.dtype().isInexact() && (mode != Mode.VALID || kept(axis) > MAX_LONE_SUMS);
        Node sums = filters
                ? x.moveAxis(axis, -1)
                        .then(new SignalOp.Polyphase(1, 1, start(axis), kept(axis)), taps.moveAxis(axis, -1))
                        .moveAxis(-1, axis)
                : overWindows(x, taps);
        return cropped(sums, a.axesBut(axes));
    }

    /** Each convolved axis gets another at the end, along which a window of x meets the reversed taps. */
    private Node overWindows(Node x, Node taps) {
        Node windows = x;
        for (int axis : axes) {
            long first = start(axis) - (taps.length(axis) - 1);
            long end = start(axis) + kept(axis);
            long skipped = Math.max(first, 0);
            windows = zeros(windows, axis, -first)
                    .concat(
                            axis,
                            windows.slice(axis, skipped, Math.min(end, x.length(axis)) - skipped),
                            zeros(windows, axis, end - x.length(axis)));
        }
        Node weights = taps;
        for (int axis : axes) {
            windows = windows.moveAxis(axis, -1)
                    .windows(kept(axis), taps.length(axis), 1)
                    .moveAxis(-2, axis);
            weights = weights.flip(axis).moveAxis(axis, -1).expand(axis);
        }
        return windows.times(weights).reduceLast(Reducer.SUM, axes.size(), x.dtype());
    }

    private static Node zeros(Node beside, int axis, long length) {
        return beside.number(0).broadcastTo(beside.shape().with(axis, Math.max(length, 0)));
    }

    private Node cropped(Node whole, List<Integer> along) {
        Node result = whole;
        for (int axis : along) {
            result = result.slice(axis, start(axis), kept(axis));
        }
        return result;
    }
}
