package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.View;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The transforms of {@code numpy.fft}. */
final class Fourier {
    private static final Param<Optional<List<Long>>> LAST_TWO = Span.AXES.byDefault("-2,-1");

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

        Operation.Declaration named(String suffix, String where) {
            return Operation.named(Names.lower(name()) + suffix, summary + " " + where + ".");
        }
    }

    static final List<Operation> OPERATIONS = Stream.concat(
                    Stream.of(Kind.values()).flatMap(Fourier::operationsOf),
                    Stream.of(
                            Operation.named("hfft", "The real spectrum of a Hermitian signal, given up to its middle.")
                                    .params(Span.N, Span.AXIS, Span.NORM)
                                    .result(Fourier::hermitian),
                            Operation.named("ihfft", "The inverse of hfft.")
                                    .params(Span.N, Span.AXIS, Span.NORM)
                                    .result(Fourier::inverseHermitian)))
            .toList();

    private Fourier() {}

    /** Of real samples: the last span keeps the bins up to the middle. */
    static View fromReal(Dft dft, View x, List<Span> spans) {
        Span last = spans.getLast();
        return complex(
                dft,
                dft.fromReal(x, last.axis(), last.length()),
                spans.subList(0, spans.size() - 1).reversed(),
                false);
    }

    /** The unscaled inverse of {@link #fromReal}. */
    static View toReal(Dft dft, View bins, List<Span> spans) {
        Span last = spans.getLast();
        return dft.toReal(complex(dft, bins, spans.subList(0, spans.size() - 1), true), last.axis(), last.length());
    }

    /** Unscaled, and in the order of the spans. */
    static View complex(Dft dft, View x, List<Span> spans, boolean inverse) {
        for (Span span : spans) {
            x = dft.complex(x, span.axis(), span.length(), inverse);
        }
        return x;
    }

    private static Stream<Operation> operationsOf(Kind kind) {
        boolean halved = kind == Kind.IRFFT;
        return Stream.of(
                kind.named("", "along one axis")
                        .params(Span.N, Span.AXIS, Span.NORM)
                        .result(call -> lower(call, kind, Span.one(call, halved))),
                kind.named("2", "along two axes")
                        .params(Span.S, LAST_TWO, Span.NORM)
                        .result(call -> lower(call, kind, Span.several(call, call.get(LAST_TWO), halved))),
                kind.named("n", "along any axes")
                        .params(Span.S, Span.AXES, Span.NORM)
                        .result(call -> lower(call, kind, Span.several(call, call.get(Span.AXES), halved))));
    }

    private static Expression lower(Call call, Kind kind, List<Span> spans) {
        if (spans.isEmpty() && (kind == Kind.RFFT || kind == Kind.IRFFT)) {
            throw Problem.invalid(
                    "A real transform needs an axis, and the input 'x', of shape %s, was given none.",
                    call.input("x").shape());
        }
        Dft dft = dftOf(call);
        return switch (kind) {
            case FFT, IFFT -> ofComplex(call, dft, spans, kind == Kind.IFFT);
            case RFFT -> scaled(call, fromReal(dft, call.real("x", 0), spans), spans, false);
            case IRFFT ->
                scaled(call, toReal(dft, call.input("x"), spans), spans, true).as(realDtype(call.input("x"), spans));
        };
    }

    private static Expression ofComplex(Call call, Dft dft, List<Span> spans, boolean inverse) {
        Optional<Expression> fused = spans.size() == 1
                ? dft.fused(call.elements("x"), spans.getFirst(), inverse, scaleOf(call, spans, inverse))
                : Optional.empty();
        return fused.orElseGet(
                () -> scaled(call, complex(dft, call.input("x"), spans.reversed(), inverse), spans, inverse));
    }

    private static Expression hermitian(Call call) {
        View x = call.input("x");
        List<Span> spans = Span.one(call, true);
        return scaled(call, toReal(dftOf(call), call.plan().view(x.conjugate()), spans), spans, false)
                .as(realDtype(x, spans));
    }

    private static Expression inverseHermitian(Call call) {
        List<Span> spans = Span.one(call, false);
        return scaled(call, fromReal(dftOf(call), call.real("x", 0), spans), spans, true)
                .conjugate();
    }

    private static Dft dftOf(Call call) {
        return new Dft(call.plan(), ResultTypes.complex(call.elements("x").dtype()));
    }

    /** NumPy keeps float16 only when no complex transform comes first. */
    private static DType realDtype(View x, List<Span> spans) {
        return (spans.size() == 1 ? ResultTypes.inexact(x.dtype()) : ResultTypes.working(x.dtype())).realPart();
    }

    private static Expression scaled(Call call, View result, List<Span> spans, boolean inverse) {
        return result.scaled(scaleOf(call, spans, inverse));
    }

    private static double scaleOf(Call call, List<Span> spans, boolean inverse) {
        double points = spans.stream().mapToDouble(Span::length).reduce(1, (product, length) -> product * length);
        return call.get(Span.NORM).scale(points, inverse);
    }
}
