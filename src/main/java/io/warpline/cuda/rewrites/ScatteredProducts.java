package io.warpline.cuda.rewrites;

import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Buffer;
import io.warpline.plan.LoopNest;
import io.warpline.plan.View;

/** One call of cuBLAS covers one run of evenly spaced matrices. Factors that would take too many calls are copied out in full. */
final class ScatteredProducts {
    static final Rewrite<Matmul> REWRITE = new Rewrite<>(
            Matmul.class,
            (node, _) -> isScattered(node),
            (node, matmul) -> node.input(0)
                    .broadcastBatch(node.batchShape())
                    .then(matmul, node.input(1).broadcastBatch(node.batchShape())));

    private static final long MAX_CALLS = 256;

    private ScatteredProducts() {}

    private static boolean isScattered(Node product) {
        View[] starts = product.inputs().stream()
                .map(factor -> View.dense(Buffer.NONE, factor.batchShape()).broadcastTo(product.batchShape()))
                .toArray(View[]::new);
        return LoopNest.overJobs(starts).runCount(1) > MAX_CALLS;
    }
}
