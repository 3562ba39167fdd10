package io.warpline.ops.signal;

import io.warpline.expand.Transforms;
import io.warpline.expand.Transforms.Span;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;

/** The short-time Fourier transform, and its inverse. */
final class ShortTime {
    private enum Scaling {
        SPECTRUM,
        PSD
    }

    private enum Boundary {
        ZEROS,
        CONSTANT,
        EVEN,
        ODD;

        /** Adds {@code count} samples, which are fewer than the signals have, to each end. */
        Node extend(Node signals, long count) {
            return beyondEnd(signals.flip(-1), count).flip(-1).concat(-1, signals, beyondEnd(signals, count));
        }

        private Node beyondEnd(Node signals, long count) {
            Node last = signals.slice(-1, signals.length(-1) - 1, 1);
            Node mirrored = signals.slice(-1, signals.length(-1) - 2, count, -1);
            return switch (this) {
                case ZEROS -> signals.number(0).broadcastTo(mirrored.shape());
                case CONSTANT -> last.broadcastTo(mirrored.shape());
                case EVEN -> mirrored;
                case ODD -> last.plus(last).minus(mirrored);
            };
        }
    }

    /** SciPy's bound. A sample whose windows' squares sum to no more cannot be recovered, and is not divided by that sum. */
    private static final double NEGLIGIBLE_WEIGHT = 1e-10;

    private static final Param<Scaling> SCALING = Param.choice(
            "scaling",
            Scaling.SPECTRUM,
            "Whether a bin's magnitude is the amplitude of a tone (spectrum), or the root of a power density (psd).");
    private static final Param<Optional<Boundary>> BOUNDARY = Param.choice(
                    "boundary",
                    Boundary.ZEROS,
                    "How each end is extended by half a segment, so that the first segment is centred on the first sample. With none, neither is.")
            .optional()
            .byDefault("zeros");
    private static final Param<Boolean> PADDED =
            Param.flag("padded", true, "Whether zeros are added to fill the last segment.");
    private static final Param<Boolean> IS_ONE_SIDED = Param.flag(
            "input_onesided", true, "Whether the bins go only up to the middle, as those of a real signal do.");
    private static final Param<Boolean> WAS_EXTENDED =
            Param.flag("boundary", true, "Whether stft extended the ends, which are then cut off.");
    private static final Param<Long> TIME_AXIS =
            Param.integer("time_axis", "The axis of the segments.").byDefault("-1");
    private static final Param<Long> FREQUENCY_AXIS =
            Param.integer("freq_axis", "The axis of the bins.").byDefault("-2");

    static final Operation FORWARD = Operation.named(
                    "stft",
                    "The spectra of overlapping segments, which get a new last axis. A taper replaces window with its samples.")
            .example("fs=8 nperseg=8", "3 22")
            .optionalInputs(Segments.TAPER)
            .params(
                    Segments.FS,
                    Segments.WINDOW,
                    Segments.NPERSEG,
                    Segments.NOVERLAP,
                    Segments.NFFT,
                    Trend.PARAM,
                    Segments.ONE_SIDED,
                    BOUNDARY,
                    PADDED,
                    Spans.AXIS,
                    SCALING)
            .outputs("frequencies", "times", "spectra")
            .lowering(ShortTime::forward);

    static final Operation INVERSE = Operation.named(
                    "istft", "The signal whose stft is nearest to x. A taper replaces window with its samples.")
            .example("fs=8", "3 5 4")
            .optionalInputs(Segments.TAPER)
            .params(
                    Segments.FS,
                    Segments.WINDOW,
                    Segments.NPERSEG,
                    Segments.NOVERLAP,
                    Segments.NFFT,
                    IS_ONE_SIDED,
                    WAS_EXTENDED,
                    TIME_AXIS,
                    FREQUENCY_AXIS,
                    SCALING)
            .outputs("times", "signal")
            .lowering(ShortTime::inverse);

    private ShortTime() {}

    private static List<Node> forward(Call call) {
        int axis = call.axis(call.get(Spans.AXIS), "x");
        Node x = call.input("x");
        if (x.isEmpty()) {
            Node nothing = x.as(DType.FLOAT64);
            return List.of(nothing, nothing, nothing);
        }
        Segments segments = Segments.toCut(call, x.length(axis));
        long size = segments.size();
        Node signals = x.moveAxis(axis, -1).as(x.dtype().promote(DType.FLOAT32));
        Node extended = call.get(BOUNDARY)
                .map(boundary -> boundary.extend(signals, size / 2))
                .orElse(signals);
        long missing = call.get(PADDED) ? Math.floorMod(size - extended.length(-1), segments.hop()) % size : 0;
        Node cut = segments.cut(
                extended.fitted(-1, extended.length(-1) + missing),
                call.get(Trend.PARAM),
                segments.gain(call.get(SCALING) == Scaling.PSD).abs());
        boolean isOneSided = Segments.isOneSided(call, x);
        return List.of(
                segments.frequencies(isOneSided),
                segments.times(cut.length(-2), call.get(BOUNDARY).isPresent() ? 0 : size / 2.0, segments.hop()),
                segments.transform(cut, isOneSided).moveAxis(-1, axis));
    }

    private static List<Node> inverse(Call call) {
        Node x = call.input("x", 2);
        List<Integer> axes = call.distinctAxes(List.of(call.get(TIME_AXIS), call.get(FREQUENCY_AXIS)), "x");
        Node spectra = x.moveAxes(axes, x.rank() - 2).as(ResultTypes.complex(x.dtype()));
        Segments segments = Segments.toJoin(call, spectra.length(-1), call.get(IS_ONE_SIDED));
        List<Span> spans = List.of(new Span(x.rank() - 1, segments.points()));
        Node rows = call.get(IS_ONE_SIDED)
                ? Transforms.toReal(spectra, spans, 1)
                : Transforms.complex(spectra, spans, true, 1);
        Node gain = segments.gain(call.get(SCALING) == Scaling.PSD).scaled(1 / (double) segments.points());
        Node signals = overlapped(rows, segments, call.get(WAS_EXTENDED) ? segments.size() / 2 : 0)
                .scaled(gain)
                .as(rows.dtype());
        int place = axes.getFirst() - (axes.getLast() < axes.getFirst() ? 1 : 0);
        return List.of(segments.times(signals.length(-1), 0, 1), signals.moveAxis(-1, place));
    }

    /**
     * Fits a signal to windowed segments by least squares (Griffin and Lim, 1984), and leaves out {@code margin} samples at each
     * end. Each sample gathers from the segments that can hold it, latest first.
     */
    private static Node overlapped(Node rows, Segments segments, long margin) {
        long count = rows.length(-2);
        long hop = segments.hop();
        long length = Math.max(0, segments.lengthOf(count) - 2 * margin);
        Node position = rows.graph().iota(length).plus((double) margin).expand(-1);
        Node latest = position.floorDividedBy(position.number((double) hop))
                .apply(Operator.MINIMUM, position.number(count - 1.0));
        Node segment = latest.minus(rows.graph().iota(Math.min(count, Math.ceilDiv(segments.size(), hop))));
        Node offset = position.minus(segment.times(segment.number((double) hop)));
        Node holds = segment.greaterThan(-1).and(offset.lessThan((double) segments.size()));

        // A lookup at -1 gives 0.
        Node weight = segments.window().expand(0).lookUp(-1, offset.where(holds, -1));
        Node index = segment.times(segment.number((double) segments.points())).plus(offset);
        Node sample = rows.reshape(rows.batchShape().append(1, count * segments.points()))
                .lookUp(-1, index.where(holds, -1));
        Node total = weight.times(weight).reduceLast(Reducer.SUM, 1, DType.FLOAT64);
        return sample.scaled(weight)
                .reduceLast(Reducer.SUM, 1, rows.dtype())
                .partwise(part -> part.dividedBy(total.where(total.greaterThan(NEGLIGIBLE_WEIGHT), 1)));
    }
}
