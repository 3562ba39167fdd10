package io.warpline.ops.signal;

import io.warpline.expand.Transforms.Span;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** The parameters that choose the axes of a transform, and its number of points along each. */
final class Spans {
    /** Which direction divides by the number of points. */
    enum Norm {
        BACKWARD,
        ORTHO,
        FORWARD;

        double scale(double points, boolean inverse) {
            return this == ORTHO ? 1 / Math.sqrt(points) : (this == BACKWARD) == inverse ? 1 / points : 1;
        }
    }

    static final Param<Norm> NORM = Param.choice(
            "norm",
            Norm.BACKWARD,
            "Which direction divides by the number of points: the inverse (backward), the forward one, or each by its root (ortho).");
    static final Param<Optional<Long>> N = Param.integer(
                    "n",
                    "The number of points. The input is cut or padded with zeros to fit. With none, as many as it has.")
            .optional();
    static final Param<Long> AXIS =
            Param.integer("axis", "The axis to transform.").byDefault("-1");
    static final Param<Optional<List<Long>>> S = Param.integers(
                    "s", "The number of points along each axis, as n is for one. -1 is the input's length.")
            .optional();
    static final Param<Optional<List<Long>>> AXES = Param.integers(
                    "axes",
                    "The axes to transform. With none, as many last ones as s has entries, or else all, batch axes included.")
            .optional();

    private Spans() {}

    private static Span span(int axis, long length) {
        if (length < 1) {
            throw Problem.invalid(
                    "A transform needs 1 point or more, but along axis %d it has %d. Check 'n' or 's', and the shape of the input.",
                    axis, length);
        }
        return new Span(axis, length);
    }

    /** From {@link #N} and {@link #AXIS}. With {@code halved}, the input has only the bins up to the middle. */
    static List<Span> one(Call call, boolean halved) {
        int axis = call.axis(call.get(AXIS), "x");
        return List.of(span(axis, call.get(N).orElse(pointsOf(call, axis, halved))));
    }

    /** From {@link #S} and {@code given}. With {@code halved}, the last axis has only the bins up to the middle. */
    static List<Span> several(Call call, Optional<List<Long>> given, boolean halved) {
        Node x = call.input("x");
        Optional<List<Long>> lengths = call.get(S);
        List<Long> axes =
                given.orElseGet(() -> LongStream.range(-lengths.map(List::size).orElse(x.rank()), 0)
                        .boxed()
                        .toList());
        if (lengths.isPresent() && lengths.get().size() != axes.size()) {
            throw Problem.invalid(
                    "The parameter 's' has %d entries, but 'axes' has %d. They must be equal.",
                    lengths.get().size(), axes.size());
        }
        List<Span> spans = new ArrayList<>();
        for (int index = 0; index < axes.size(); index++) {
            int axis = call.axis(axes.get(index), "x");
            long length = lengths.isPresent()
                    ? lengths.get().get(index)
                    : pointsOf(call, axis, halved && index == axes.size() - 1);
            spans.add(span(axis, lengths.isPresent() && length == -1 ? x.length(axis) : length));
        }
        return spans;
    }

    private static long pointsOf(Call call, int axis, boolean halved) {
        long length = call.input("x").shape().length(axis);
        return halved ? 2 * (length - 1) : length;
    }
}
