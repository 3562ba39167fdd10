package io.warpline.cuda.rewrites;

import io.warpline.cuda.driver.Hardware;
import io.warpline.expand.Transforms;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * Takes a transform that is too long for a multiprocessor in two passes of {@link OwnTransforms}, if its length has only small factors
 * (Bailey's four steps). Each row is seen as a matrix. Its columns are transformed, its entries turned, and its rows transformed, which
 * leaves the bins transposed. cuFFT needs no more passes than that for a power of two, and keeps those.
 */
final class LongTransforms {
    /** A smaller job takes only microseconds on the kernels of {@link CommonLengths}, and need not wait for two of its own. */
    private static final long MIN_BYTES = 4 << 20;

    /** Several columns of this length fit a multiprocessor, so that it can read whole sectors. */
    private static final long MAX_SIDE = 1024;

    private LongTransforms() {}

    static Rewrite<SignalOp.Dft> rewrite(Hardware hardware) {
        return new Rewrite<>(
                SignalOp.Dft.class,
                (node, dft) -> !node.isEmpty()
                        && node.rank() < Shape.MAX_RANK
                        && node.type().sizeBytes() >= MIN_BYTES
                        && dft.length() <= MAX_SIDE * MAX_SIDE
                        && !Primitive.Fft.isCommon(dft.length())
                        && Primitive.Fft.hasOnlySmallFactors(dft.length())
                        && !OwnTransforms.takes(node, dft, hardware)
                        && widthOf(OwnTransforms.pointsOf(dft)) <= MAX_SIDE,
                (node, dft) -> {
                    UnaryOperator<Node> transform = rows -> inTwoPasses(rows, dft.inverse());
                    return OwnTransforms.isPaired(dft)
                            ? Transforms.inPairs(node.input(0), dft, transform)
                            : Transforms.asComplex(node.input(0), dft, transform);
                });
    }

    private static long widthOf(long length) {
        return length / heightOf(length);
    }

    private static Node inTwoPasses(Node rows, boolean inverse) {
        long length = rows.length(-1);
        long height = heightOf(length);
        Node matrices = rows.reshape(rows.shape().dropLast(1).append(height, length / height));
        Node angles = matrices.indices(-2)
                .times(matrices.indices(-1))
                .as(DType.FLOAT64)
                .scaled((inverse ? 2 : -2) * Math.PI / (double) length);
        Node turned =
                along(matrices, -2, inverse).times(Transforms.turns(angles).as(rows.dtype()));
        return along(turned, -1, inverse).transposed().reshape(rows.shape());
    }

    private static Node along(Node x, int axis, boolean inverse) {
        return x.then(new SignalOp.Transform(SignalOp.Sides.COMPLEX, x.length(axis), inverse, 1, x.rank() + axis));
    }

    /** The greatest factor up to the root. */
    private static long heightOf(long length) {
        return LongStream.iterate((long) Math.sqrt((double) length), factor -> factor - 1)
                .filter(factor -> length % factor == 0)
                .findFirst()
                .orElseThrow();
    }
}
