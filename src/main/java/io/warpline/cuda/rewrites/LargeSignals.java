package io.warpline.cuda.rewrites;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.expand.Convolutions;
import io.warpline.expand.Cosines;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;

/**
 * Writes large convolutions and cosine transforms as Fourier transforms before {@link OwnTransforms} takes those, so that the padding,
 * the products and the reordering fuse with them. A small one would gain microseconds, and wait for a kernel at each new length.
 */
final class LargeSignals {
    static final Rewrite<SignalOp.Convolve> CONVOLUTIONS =
            new Rewrite<>(SignalOp.Convolve.class, (node, _) -> isLarge(node), LargeSignals::throughSpectra);

    static final Rewrite<SignalOp.Dct> COSINES =
            new Rewrite<>(SignalOp.Dct.class, (node, _) -> isLarge(node), Cosines.EXPAND.rule());

    private static final long MIN_BYTES = 8 << 20;

    /** Up to here, our kernels take a length of small factors in one pass or two, and need no plan of cuFFT's. */
    private static final long MAX_OWN_LENGTH = 1 << 19;

    private LargeSignals() {}

    private static boolean isLarge(Node node) {
        return node.type().sizeBytes() >= MIN_BYTES;
    }

    private static Node throughSpectra(Node node, SignalOp.Convolve convolve) {
        boolean getsPlans =
                node.inputs().stream().anyMatch(input -> CommonLengths.isLarge(input.shape(), input.dtype()));
        return Convolutions.throughSpectra(
                node,
                convolve,
                least -> getsPlans || least <= MAX_OWN_LENGTH
                        ? Convolutions.quickLength(least)
                        : KernelCall.ceilPowerOfTwo(least));
    }
}
