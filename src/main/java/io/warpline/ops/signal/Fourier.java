package io.warpline.ops.signal;

import io.warpline.expand.Transforms;
import io.warpline.expand.Transforms.Span;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The transforms of {@code numpy.fft}. */
public final class Fourier {
    private static final Param<Optional<List<Long>>> LAST_TWO = Spans.AXES.byDefault("-2,-1");

    /** The four transforms that exist for one axis, for two and for any number. */
    private enum Kind {
        FFT("The discrete Fourier transform"),
        IFFT("The inverse discrete Fourier transform"),
        RFFT("The transform of real samples, up to the middle bin,"),
        IRFFT("The real samples that have the given bins, up to the middle one,");

        private final String summary;

        Kind(String summary) {
            this.summary = summary;
        }

        Operation.Declaration named(String suffix, String where, String shape) {
            return Operation.named(Names.lower(name()) + suffix, summary + " " + where + ".")
                    .example("", shape);
        }
    }

    public static final List<Operation> OPERATIONS = Stream.concat(
                    Stream.of(Kind.values()).flatMap(Fourier::operationsOf),
                    Stream.of(
                            Operation.named("hfft", "The real spectrum of a Hermitian signal, given up to its middle.")
                                    .example("n=9", "3 6")
                                    .params(Spans.N, Spans.AXIS, Spans.NORM)
                                    .result(Fourier::hermitian),
                            Operation.named("ihfft", "The inverse of hfft.")
                                    .example("", "3 7")
                                    .params(Spans.N, Spans.AXIS, Spans.NORM)
                                    .result(Fourier::inverseHermitian)))
            .toList();

    private Fourier() {}

    private static Stream<Operation> operationsOf(Kind kind) {
        boolean halved = kind == Kind.IRFFT;
        return Stream.of(
                kind.named("", "along one axis", "3 6")
                        .params(Spans.N, Spans.AXIS, Spans.NORM)
                        .result(call -> lower(call, kind, Spans.one(call, halved))),
                kind.named("2", "along two axes", "2 4 6")
                        .params(Spans.S, LAST_TWO, Spans.NORM)
                        .result(call -> lower(call, kind, Spans.several(call, call.get(LAST_TWO), halved))),
                kind.named("n", "along any axes", "2 3 2 4")
                        .params(Spans.S, Spans.AXES, Spans.NORM)
                        .result(call -> lower(call, kind, Spans.several(call, call.get(Spans.AXES), halved))));
    }

    private static Node lower(Call call, Kind kind, List<Span> spans) {
        if (spans.isEmpty() && (kind == Kind.RFFT || kind == Kind.IRFFT)) {
            throw Problem.invalid(
                    "A real transform needs an axis, and the input 'x', of shape %s, was given none.",
                    call.input("x").shape());
        }
        boolean inverse = kind == Kind.IFFT || kind == Kind.IRFFT;
        double scale = scaleOf(call, spans, inverse);
        return switch (kind) {
            case FFT, IFFT ->
                spans.isEmpty() ? call.input("x") : Transforms.complex(bins(call), spans.reversed(), inverse, scale);
            case RFFT -> Transforms.fromReal(samples(call), spans, scale);
            case IRFFT -> Transforms.toReal(bins(call), spans, scale).as(realDtype(call.input("x"), spans));
        };
    }

    private static Node hermitian(Call call) {
        List<Span> spans = Spans.one(call, true);
        return Transforms.toReal(bins(call).conjugate(), spans, scaleOf(call, spans, false))
                .as(realDtype(call.input("x"), spans));
    }

    private static Node inverseHermitian(Call call) {
        List<Span> spans = Spans.one(call, false);
        return Transforms.fromReal(samples(call), spans, scaleOf(call, spans, true))
                .conjugate();
    }

    private static Node bins(Call call) {
        return call.input("x").as(ResultTypes.complex(call.input("x").dtype()));
    }

    private static Node samples(Call call) {
        return call.real("x", 0).as(ResultTypes.working(call.input("x").dtype()));
    }

    /** NumPy keeps float16 only when no complex transform comes first. */
    private static DType realDtype(Node x, List<Span> spans) {
        return (spans.size() == 1 ? ResultTypes.inexact(x.dtype()) : ResultTypes.working(x.dtype())).realPart();
    }

    private static double scaleOf(Call call, List<Span> spans, boolean inverse) {
        double points = spans.stream().mapToDouble(Span::length).reduce(1, (product, length) -> product * length);
        return call.get(Spans.NORM).scale(points, inverse);
    }
}
