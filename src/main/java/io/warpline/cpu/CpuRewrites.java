package io.warpline.cpu;

import io.warpline.expand.Convolutions;
import io.warpline.expand.Cosines;
import io.warpline.expand.Decompositions;
import io.warpline.expand.Transforms;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Matmul;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.tensor.DType;
import java.util.List;

/** What the CPU wants done to a graph before it is fused. */
final class CpuRewrites {
    /** BLAS has no float16. */
    private static final Rewrite<Matmul> HALVES = new Rewrite<>(
            Matmul.class,
            (node, _) -> node.dtype() == DType.FLOAT16,
            (node, matmul) -> node.input(0)
                    .as(DType.FLOAT32)
                    .then(matmul, node.input(1).as(DType.FLOAT32))
                    .as(DType.FLOAT16));

    /** NumPy's work in double precision for every dtype. */
    private static final Rewrite<Decomposition> ORTHOGONAL = Decompositions.widen((_, op) ->
            op instanceof Decomposition.Qr || op instanceof Decomposition.Eigh || op instanceof Decomposition.Svd);

    /** Our real inverse never reads the imaginary parts that must be ignored, so no copy need clear them. */
    private static final Rewrite<SignalOp.Dft> REAL_INVERSES = new Rewrite<>(
            SignalOp.Dft.class,
            (_, dft) -> dft.sides() == SignalOp.Sides.TO_REAL && dft.length() % 2 == 0,
            (node, dft) -> node.input(0)
                    .then(new SignalOp.Fft(dft.sides(), dft.length(), dft.inverse()))
                    .scaled(dft.scale()));

    private CpuRewrites() {}

    static List<Rewrite<?>> of(Decompositions.Offer offer) {
        return List.of(
                HALVES,
                ORTHOGONAL,
                Decompositions.expandUnless(offer),
                Cosines.EXPAND,
                Convolutions.EXPAND,
                REAL_INVERSES,
                Transforms.EXPAND);
    }
}
