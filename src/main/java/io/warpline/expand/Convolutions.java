package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** Writes a convolution as a product of spectra. */
public final class Convolutions {
    public static final Rewrite<SignalOp.Convolve> EXPAND =
            new Rewrite<>(SignalOp.Convolve.class, (node, op) -> throughSpectra(node, op, Convolutions::quickLength));

    private Convolutions() {}

    /** {@code padded} gives the length of the transforms for that of the result. */
    public static Node throughSpectra(Node node, SignalOp.Convolve op, LongUnaryOperator padded) {
        boolean isComplex = node.dtype().isComplex();
        List<Transforms.Span> spans = op.axes().stream()
                .map(axis -> new Transforms.Span(axis, padded.applyAsLong(node.length(axis))))
                .toList();
        double scale =
                spans.stream().mapToDouble(Transforms.Span::length).reduce(1, (quotient, length) -> quotient / length);
        UnaryOperator<Node> spectrum =
                x -> isComplex ? Transforms.complex(x, spans, false, 1) : Transforms.fromReal(x, spans, 1);
        Node product = spectrum.apply(node.input(0))
                .times(spectrum.apply(node.input(1)).scaled(scale));
        Node result = isComplex ? Transforms.complex(product, spans, true, 1) : Transforms.toReal(product, spans, 1);
        for (int axis : op.axes()) {
            result = result.slice(axis, 0, node.length(axis));
        }
        return result;
    }

    /** The least even length from {@code least} up whose factors are 2, 3 and 5. */
    public static long quickLength(long least) {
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
