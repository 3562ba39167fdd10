package io.warpline.cuda.rewrites;

import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Primitive;
import java.util.List;
import java.util.stream.IntStream;

/** The cosine transform of 8 by 8 blocks, as images have them, is two products in one kernel. */
final class BlockDcts {
    private static final int SIDE = Primitive.BlockDct.SIDE;

    static final Rewrite<SignalOp.Dct> REWRITE = new Rewrite<>(
            SignalOp.Dct.class,
            (node, dct) -> dct.bases().size() == 2
                    && dct.bases().stream()
                            .allMatch(basis -> basis.axis() >= node.rank() - 2 && basis.length() == SIDE),
            (node, dct) -> node.input(0)
                    .then(new SignalOp.BlockDct(matrixOf(dct.bases().getFirst()))));

    private BlockDcts() {}

    private static List<Double> matrixOf(SignalOp.Basis basis) {
        return IntStream.range(0, SIDE * SIDE)
                .mapToObj(index -> basis.toFrequencies()
                        ? entry(basis, index / SIDE, index % SIDE)
                        : entry(basis, index % SIDE, index / SIDE))
                .toList();
    }

    private static double entry(SignalOp.Basis basis, int k, int n) {
        return (k == 0 ? basis.firstWeight() : basis.weight()) * Math.cos(Math.PI * (k * (2 * n + 1)) / (2.0 * SIDE));
    }
}
