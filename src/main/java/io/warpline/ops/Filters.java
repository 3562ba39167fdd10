package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** Operations that slide a window over signals or images. */
final class Filters {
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

    static final List<Operation> OPERATIONS = List.of(
            Operation.named("fftconvolve", "Convolves two tensors of one rank, through their spectra.")
                    .inputs("a", "b")
                    .params(MODE, AXES)
                    .result(Filters::convolve),
            Operation.named(
                            "median_filter",
                            "The median of a square window around each pixel, over the last two axes. The edges reflect.")
                    .params(SIZE)
                    .batched(2)
                    .result(Filters::median));

    private Filters() {}

    private static Expression median(Call call) {
        long size = call.get(SIZE);
        if (!MEDIAN_SIZES.contains(size)) {
            throw Problem.invalid("The parameter 'size' must be one of %s, but is %d.", MEDIAN_SIZES, size);
        }
        View images = call.plan().rowMajor(call.real("x", 2));
        View result = call.plan().allocate(images.dtype(), images.shape());
        call.plan().addReading(images, new Primitive.Median(images, (int) size, result.value()), result);
        return result;
    }

    private static Expression convolve(Call call) {
        View a = call.input("a");
        View b = call.input("b");
        if (a.rank() != b.rank()) {
            throw Problem.invalid(
                    "The inputs 'a', of shape %s, and 'b', of shape %s, must have one rank. Use expand_dims on the shorter.",
                    a.shape(), b.shape());
        }
        DType dtype = ResultTypes.working(a, b);
        if (a.isEmpty() || b.isEmpty()) {
            return call.plan().allocate(dtype, Shape.of(0));
        }
        List<Integer> axes = convolvedAxes(call, a, b);
        List<Integer> named = call.axesOrAll(call.get(AXES), "a");
        call.batches().allBut(named);
        View result = call.plan()
                .view(axes.isEmpty() ? a.as(dtype).times(b) : throughSpectra(call.plan(), a, b, axes, dtype));
        for (int axis = 0; axis < a.rank(); axis++) {
            long full = axes.contains(axis) ? a.length(axis) + b.length(axis) - 1 : result.length(axis);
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
    private static List<Integer> convolvedAxes(Call call, View a, View b) {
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

    /** The full convolution, with some padding after it. */
    private static View throughSpectra(PlanBuilder plan, View a, View b, List<Integer> axes, DType dtype) {
        Dft dft = new Dft(plan, ResultTypes.complex(dtype));
        LongUnaryOperator padded = dft.plansAnyLength(a.shape()) || dft.plansAnyLength(b.shape())
                ? Filters::quickLength
                : least -> Long.highestOneBit(2 * least - 1);
        List<Span> spans = axes.stream()
                .map(axis -> new Span(axis, padded.applyAsLong(a.length(axis) + b.length(axis) - 1)))
                .toList();
        double scale = spans.stream().mapToDouble(Span::length).reduce(1, (quotient, length) -> quotient / length);
        UnaryOperator<View> spectrum =
                x -> dtype.isComplex() ? Fourier.complex(dft, x, spans, false) : Fourier.fromReal(dft, x, spans);
        View product = plan.view(spectrum.apply(a).times(spectrum.apply(b).scaled(scale)));
        return dtype.isComplex() ? Fourier.complex(dft, product, spans, true) : Fourier.toReal(dft, product, spans);
    }

    /** The least even length from {@code least} up whose factors are 2, 3 and 5. */
    private static long quickLength(long least) {
        long best = Long.MAX_VALUE;
        for (long fives = 1; fives < least * 5; fives *= 5) {
            for (long odd = fives; odd < least * 5; odd *= 3) {
                long length = 2 * odd;
                while (length < least) {
                    length *= 2;
                }
                best = Math.min(best, length);
            }
        }
        return best;
    }
}
