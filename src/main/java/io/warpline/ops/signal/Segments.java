package io.warpline.ops.signal;

import io.warpline.expand.Transforms;
import io.warpline.expand.Transforms.Span;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Param;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/**
 * How a signal is cut into overlapping segments, each of which is multiplied by a window and transformed.
 *
 * @param window float64, and as long as a segment
 * @param hop from the start of one segment to the next
 * @param points of each transform
 * @param rate the samples per unit of time
 */
record Segments(Node window, long hop, long points, double rate) {
    /** The optional input that holds a window's samples. */
    static final String TAPER = "taper";

    static final Param<Double> FS =
            Param.number("fs", "The number of samples per unit of time.").byDefault("1");
    static final Param<Window> WINDOW = Window.param("hann");
    static final Param<Optional<Long>> NPERSEG = Param.integer(
                    "nperseg",
                    "The length of a segment. With none, that of the taper, or else 256, or for istft what the bins imply.")
            .optional();
    static final Param<Optional<Long>> NOVERLAP = Param.integer(
                    "noverlap", "How many samples neighbouring segments share. With none, half a segment.")
            .optional();
    static final Param<Optional<Long>> NFFT = Param.integer(
                    "nfft", "The number of points of each transform, if segments are padded with zeros.")
            .optional();
    static final Param<Boolean> ONE_SIDED = Param.flag(
            "return_onesided",
            true,
            "Whether a real signal gives only the bins up to the middle. A complex one gives all.");

    private static final long DEFAULT_SIZE = 256;

    /** For signals of this length. As in SciPy, a window that is given by name shrinks to fit them. */
    static Segments toCut(Call call, long length) {
        long size = call.optionalInput(TAPER).isEmpty()
                ? Math.min(sizeOr(call, DEFAULT_SIZE), length)
                : sizeOr(call, call.input(TAPER, 1).length(0));
        if (size > length) {
            throw Problem.invalid("A segment has %d samples, but the input 'x' has only %d.", size, length);
        }
        return of(call, size, size);
    }

    /** For spectra of so many bins. */
    static Segments toJoin(Call call, long bins, boolean isOneSided) {
        long implied = isOneSided ? 2 * (bins - 1) : bins;
        long size = sizeOr(call, implied);
        return of(call, size, isOneSided && size == implied + 1 ? size : implied);
    }

    /** Whether the spectra of these signals have only the bins up to the middle. */
    static boolean isOneSided(Call call, Node signals) {
        return call.get(ONE_SIDED) && !signals.dtype().isComplex();
    }

    long size() {
        return window.length(0);
    }

    /** The length of the signal that so many segments cover. */
    long lengthOf(long count) {
        if (count - 1 > Shape.MAX_ELEMENTS / hop) {
            throw Problem.tooLarge(
                    "A tensor may have up to %d elements, and %d segments that start %d samples apart cover more.",
                    Shape.MAX_ELEMENTS, count, hop);
        }
        return size() + (count - 1) * hop;
    }

    /** Turns the last axis into two: the whole segments, and their samples. They lose their trend, and are windowed and divided by {@code gain}. */
    Node cut(Node signals, Optional<Trend> trend, Node gain) {
        Node segments = signals.windows((signals.length(-1) - size()) / hop + 1, size(), hop);
        return trend.map(kind -> kind.removedFrom(segments))
                .orElse(segments)
                .scaled(window.dividedBy(gain).as(signals.dtype().realPart()));
    }

    /** The spectrum of each segment. */
    Node transform(Node segments, boolean isOneSided) {
        List<Span> spans = List.of(new Span(segments.rank() - 1, points));
        return isOneSided
                ? Transforms.fromReal(segments, spans, 1)
                : Transforms.complex(segments.as(segments.dtype().promote(DType.COMPLEX64)), spans, false, 1);
    }

    /** What the window multiplies the amplitude of a tone by or, for a density, that of noise within one unit of frequency. */
    Node gain(boolean ofDensity) {
        return ofDensity
                ? window.times(window)
                        .reduceLast(Reducer.SUM, 1, DType.FLOAT64)
                        .scaled(rate)
                        .apply(Operator.SQRT)
                : window.reduceLast(Reducer.SUM, 1, DType.FLOAT64);
    }

    Node frequencies(boolean isOneSided) {
        return Transforms.frequencies(window.graph(), points, isOneSided, 1 / rate);
    }

    /** The times of {@code count} positions in the signal, which start at {@code first} and lie {@code step} samples apart. */
    Node times(long count, double first, long step) {
        Node positions = window.graph().iota(count).as(DType.FLOAT64).scaled((double) step);
        return positions.plus(first).dividedBy(positions.number(rate));
    }

    private static long sizeOr(Call call, long otherwise) {
        return Checks.within(NPERSEG.name(), call.get(NPERSEG).orElse(otherwise), 1, Shape.MAX_ELEMENTS);
    }

    private static Segments of(Call call, long size, long defaultPoints) {
        double rate = call.get(FS);
        if (rate <= 0 || Double.isInfinite(rate)) {
            throw Problem.invalid("The parameter 'fs' must be positive and finite, but is %s.", rate);
        }
        long overlap =
                Checks.within(NOVERLAP.name(), call.get(NOVERLAP).orElse(size / 2), -Shape.MAX_ELEMENTS, size - 1);
        long points = Checks.within(NFFT.name(), call.get(NFFT).orElse(defaultPoints), size, Shape.MAX_ELEMENTS);
        return new Segments(windowOf(call, size), size - overlap, points, rate);
    }

    private static Node windowOf(Call call, long size) {
        if (call.optionalInput(TAPER).isEmpty()) {
            return call.get(WINDOW).periodic(call.graph(), size);
        }
        Node taper = call.real(TAPER, 1);
        if (!taper.shape().equals(Shape.of(size))) {
            throw Problem.invalid(
                    "The input 'taper' must be a vector as long as a segment, %d, but has shape %s.",
                    size, taper.shape());
        }
        return taper.wide();
    }
}
