package io.warpline.expand;

import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Writes Fourier transforms of any length as the row transforms of the libraries. A real transform of odd length is done as a complex
 * one, since its rows would not have the alignment that they need.
 */
public final class Transforms {
    public static final Rewrite<SignalOp.Dft> EXPAND = new Rewrite<>(SignalOp.Dft.class, (node, dft) -> {
        Node rows = node.input(0);
        if (dft.sides() == SignalOp.Sides.COMPLEX || dft.length() % 2 == 1) {
            return asComplex(
                    rows,
                    dft,
                    whole -> dft.length() == 1
                            ? whole
                            : whole.then(new SignalOp.Fft(SignalOp.Sides.COMPLEX, dft.length(), dft.inverse())));
        }
        Node source = dft.sides() == SignalOp.Sides.TO_REAL ? withRealEnds(rows, dft.length()) : rows;
        return source.then(new SignalOp.Fft(dft.sides(), dft.length(), dft.inverse()))
                .scaled(dft.scale());
    });

    /** One axis of a transform, and the number of its points. */
    public record Span(int axis, long length) {}

    private Transforms() {}

    /** Transforms complex numbers along each span in turn. The input is cut or padded with zeros to fit. */
    public static Node complex(Node x, List<Span> spans, boolean inverse, double scale) {
        // A library takes a length with a large factor. That transposes the array, so the other axes go first.
        List<Integer> awkward = spans.stream()
                .filter(span -> !Primitive.Fft.hasOnlySmallFactors(span.length()))
                .map(Span::axis)
                .toList();
        List<Span> ordered = spans.stream()
                .sorted(Comparator.comparing(span -> awkward.contains(span.axis())))
                .toList();
        for (int index = 0; index < spans.size(); index++) {
            x = along(x, ordered.get(index), SignalOp.Sides.COMPLEX, inverse, index == spans.size() - 1 ? scale : 1);
        }
        return x;
    }

    /** The same for real samples, of which the last span keeps the bins up to the middle. */
    public static Node fromReal(Node x, List<Span> spans, double scale) {
        Node bins = along(x, spans.getLast(), SignalOp.Sides.FROM_REAL, false, spans.size() == 1 ? scale : 1);
        return complex(bins, spans.subList(0, spans.size() - 1).reversed(), false, scale);
    }

    /** The inverse of {@link #fromReal}. */
    public static Node toReal(Node bins, List<Span> spans, double scale) {
        return along(
                complex(bins, spans.subList(0, spans.size() - 1), true, 1),
                spans.getLast(),
                SignalOp.Sides.TO_REAL,
                true,
                scale);
    }

    /** Any transform of these rows, by an unscaled one of whole complex rows. */
    public static Node asComplex(Node rows, SignalOp.Dft dft, UnaryOperator<Node> transform) {
        long bins = dft.length() / 2 + 1;
        Node result = switch (dft.sides()) {
            case COMPLEX -> transform.apply(rows);
            case FROM_REAL ->
                transform.apply(rows.as(rows.dtype().promote(DType.COMPLEX64))).slice(-1, 0, bins);
            case TO_REAL -> {
                long mirrored = dft.length() - bins;
                yield transform
                        .apply(withRealEnds(rows, dft.length())
                                .concat(
                                        -1,
                                        rows.slice(-1, mirrored, mirrored, -1).conjugate()))
                        .real();
            }
        };
        return result.scaled(dft.scale());
    }

    /**
     * A real transform of even length, by an unscaled complex one of half that. The even samples are its real parts, and the odd ones its
     * imaginary parts. Their spectra are the parts of its own that are symmetric and antisymmetric.
     */
    public static Node inPairs(Node rows, SignalOp.Dft dft, UnaryOperator<Node> transform) {
        long half = dft.length() / 2;
        if (dft.sides() == SignalOp.Sides.FROM_REAL) {
            Node both = transform.apply(rows.slice(-1, 0, half, 2).withImaginary(rows.slice(-1, 1, half, 2)));
            Node bin = rows.graph().iota(half + 1);
            Node own = both.lookUp(-1, bin.where(bin.lessThan((double) half), 0));
            Node mirrored = both.lookUp(-1, bin.number((double) half).minus(bin).where(bin.greaterThan(0), 0));
            return withRealEnds(butterflies(own, mirrored, dft), dft.length()).scaled(dft.scale() / 2);
        }
        Node bins = withRealEnds(rows, dft.length());
        Node both = transform
                .apply(butterflies(bins.slice(-1, 0, half), bins.slice(-1, half, half, -1), dft))
                .expand(-1);
        return rows.graph()
                .iota(2)
                .equalTo(0)
                .choose(both.real(), both.imaginary())
                .reshape(rows.shape().with(-1, dft.length()))
                .scaled(dft.scale());
    }

    /** Each bin plus its mirror image's conjugate, and their difference turned by the bin's angle and a quarter more. */
    private static Node butterflies(Node bins, Node mirrored, SignalOp.Dft dft) {
        Node angles = bins.graph()
                .iota(bins.length(-1))
                .as(DType.FLOAT64)
                .plus((double) dft.length() / 4)
                .scaled((dft.inverse() ? 2 : -2) * Math.PI / (double) dft.length());
        Node images = mirrored.conjugate();
        return bins.plus(images).plus(bins.minus(images).times(turns(angles).as(bins.dtype())));
    }

    /** The float64 frequency of each bin, or of those up to the middle, for samples that lie {@code spacing} apart. */
    public static Node frequencies(GraphBuilder graph, long points, boolean isHalved, double spacing) {
        Node bin = graph.iota(isHalved ? points / 2 + 1 : points);
        Node signed =
                isHalved ? bin : bin.lessThan((double) Math.ceilDiv(points, 2)).choose(bin, bin.plus((double) -points));
        return signed.times(graph.constant(DType.FLOAT64, 1 / ((double) points * spacing)));
    }

    /** e to the power of i times each angle. */
    public static Node turns(Node angles) {
        return angles.number(0).withImaginary(angles).apply(Operator.EXP);
    }

    private static Node along(Node x, Span span, SignalOp.Sides sides, boolean inverse, double scale) {
        Node rows = x.moveAxis(span.axis(), -1)
                .fitted(-1, sides == SignalOp.Sides.TO_REAL ? span.length() / 2 + 1 : span.length());
        return rows.then(new SignalOp.Dft(sides, span.length(), inverse, scale)).moveAxis(-1, span.axis());
    }

    /** As in NumPy, the bins that must be real have their imaginary part ignored. */
    private static Node withRealEnds(Node bins, long length) {
        Node bin = bins.indices(-1);
        return bin.equalTo(0).or(bin.plus(bin).equalTo((double) length)).choose(bins.real(), bins);
    }
}
