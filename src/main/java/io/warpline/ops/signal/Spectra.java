package io.warpline.ops.signal;

import io.warpline.expand.Transforms;
import io.warpline.expand.Transforms.Span;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Windows, and the analysis of signals by their spectra. */
public final class Spectra {
    private static final Param<Long> SAMPLES = Param.integer("Nx", "The number of samples.");
    private static final Param<Boolean> IS_PERIODIC = Param.flag(
            "fftbins", true, "Whether it is periodic, for spectra, or symmetric, for the design of filters.");
    private static final Param<Long> TIME_AXIS =
            Param.integer("axis", "The axis of the samples.").byDefault("-1");
    private static final Param<Trend> TYPE =
            Param.choice("type", Trend.LINEAR, "Whether to subtract the mean, or the straight line that fits best.");
    private static final Param<List<Long>> BREAKPOINTS = Param.integers(
                    "bp", "The positions at which a new line starts, if the type is linear.")
            .byDefault("0");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("get_window", "The samples of a window.")
                    .example("window=kaiser,5 Nx=8", "none")
                    .inputs()
                    .params(Segments.WINDOW, SAMPLES, IS_PERIODIC)
                    .result(Spectra::window),
            Welch.OPERATION,
            ShortTime.FORWARD,
            ShortTime.INVERSE,
            Operation.named("hilbert", "The analytic signal: x, with its Hilbert transform as the imaginary part.")
                    .example("", "3 10")
                    .params(Spans.N, Spans.AXIS)
                    .result(Spectra::analytic),
            Operation.named("detrend", "Subtracts from each signal its mean, or the straight line that fits it best.")
                    .example("bp=4", "3 9")
                    .params(TIME_AXIS, TYPE, BREAKPOINTS)
                    .result(Spectra::detrend));

    private Spectra() {}

    private static Node window(Call call) {
        long length = Checks.within(SAMPLES.name(), call.get(SAMPLES), 1, Shape.MAX_ELEMENTS);
        Window window = call.get(Segments.WINDOW);
        return call.get(IS_PERIODIC) ? window.periodic(call.graph(), length) : window.symmetric(call.graph(), length);
    }

    /** The negative frequencies are dropped, and the positive ones doubled. */
    private static Node analytic(Call call) {
        Node x = call.real("x", 1);
        List<Span> spans = Spans.one(call, false);
        double points = (double) spans.getFirst().length();
        Node bins = Transforms.complex(x.as(ResultTypes.complex(x.dtype())), spans, false, 1 / points);
        Node bin = bins.indices(spans.getFirst().axis());
        Node twice = bin.plus(bin);
        Node kept = bin.equalTo(0)
                .or(twice.equalTo(points))
                .choose(bins, bins.scaled(2).where(twice.lessThan(points), 0));
        return Transforms.complex(kept, spans, true, 1);
    }

    private static Node detrend(Call call) {
        int axis = call.axis(call.get(TIME_AXIS), "x");
        Node x = call.input("x").moveAxis(axis, -1);
        if (call.get(TYPE) == Trend.CONSTANT) {
            return Trend.CONSTANT
                    .removedFrom(x.as(ResultTypes.inexact(x.dtype())))
                    .moveAxis(-1, axis);
        }
        // SciPy fits lines to float16 in float64.
        Node rows = x.as(x.dtype() == DType.FLOAT16 ? DType.FLOAT64 : ResultTypes.inexact(x.dtype()));
        NavigableSet<Long> bounds = new TreeSet<>(List.of(0L, x.length(-1)));
        call.get(BREAKPOINTS).forEach(start -> bounds.add(Checks.within(BREAKPOINTS.name(), start, 0, x.length(-1))));
        List<Long> ends = List.copyOf(bounds);
        Node[] pieces = new Node[ends.size() - 1];
        for (int piece = 0; piece < pieces.length; piece++) {
            long start = ends.get(piece);
            pieces[piece] = Trend.LINEAR.removedFrom(rows.slice(-1, start, ends.get(piece + 1) - start));
        }
        return rows.slice(-1, 0, 0).concat(-1, pieces).moveAxis(-1, axis);
    }
}
