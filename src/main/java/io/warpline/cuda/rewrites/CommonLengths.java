package io.warpline.cuda.rewrites;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.expand.Convolutions;
import io.warpline.expand.Transforms;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;

/**
 * Each new length of a transform stalls the whole GPU while cuFFT plans it. So small jobs get a plan only for common lengths, and ever new
 * lengths hold nobody up.
 */
final class CommonLengths {
    static final Rewrite<SignalOp.Convolve> CONVOLUTIONS = new Rewrite<>(
            SignalOp.Convolve.class,
            (node, convolve) -> Convolutions.throughSpectra(node, convolve, KernelCall::ceilPowerOfTwo));

    static final Rewrite<SignalOp.Dft> BLUESTEIN = new Rewrite<>(
            SignalOp.Dft.class,
            (node, dft) -> !Primitive.Fft.isCommon(dft.length())
                    && !isLarge(node.shape().with(-1, dft.length()), node.dtype()),
            (node, dft) -> Transforms.asComplex(node.input(0), dft, rows -> byChirps(rows, dft.inverse())));

    /** Padding a transform of this much would take too much memory. */
    private static final long MIN_BYTES_FOR_ANY_LENGTH = 64L << 20;

    private CommonLengths() {}

    static boolean isLarge(Shape points, DType dtype) {
        return points.elementCount() * dtype.promote(DType.COMPLEX64).sizeBytes() >= MIN_BYTES_FOR_ANY_LENGTH;
    }

    /**
     * Bluestein's method. As 2 j k = j^2 + k^2 - (k - j)^2, the transform is a convolution with a chirp, between two
     * multiplications by it, and the convolution can be padded to a power of two.
     */
    private static Node byChirps(Node rows, boolean inverse) {
        long length = rows.length(-1);
        long padded = 2 * KernelCall.ceilPowerOfTwo(length);
        Node index = rows.indices(-1);
        Node square = index.times(index);
        // Whole turns are taken off exactly, so the angle keeps its digits.
        Node turns = square.as(DType.FLOAT64).scaled(0.5 / (double) length).as(DType.INT64);
        Node angle = square.minus(turns.times(turns.number(2.0 * (double) length)))
                .as(DType.FLOAT64)
                .scaled((inverse ? Math.PI : -Math.PI) / (double) length);
        Node chirp = Transforms.turns(angle).as(rows.dtype());

        // Lookups past the end are the padding.
        Node place = rows.graph().iota(padded);
        Node distance =
                place.apply(Operator.MINIMUM, place.number((double) padded).minus(place));
        SignalOp.Dft forward = new SignalOp.Dft(SignalOp.Sides.COMPLEX, padded, false, 1);
        Node kernel = chirp.lookUp(0, distance)
                .conjugate()
                .scaled(1 / (double) padded)
                .then(forward);
        Node spectrum = rows.lookUp(-1, place).times(chirp.lookUp(0, place)).then(forward);
        return spectrum.times(kernel)
                .then(new SignalOp.Dft(SignalOp.Sides.COMPLEX, padded, true, 1))
                .slice(-1, 0, length)
                .times(chirp);
    }
}
