package io.warpline.cuda.rewrites;

import io.warpline.graph.Matmul;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Buffer;
import io.warpline.plan.LoopNest;
import io.warpline.plan.View;
import io.warpline.tensor.Shape;

/** One call of cuBLAS covers one run of evenly spaced matrices. Factors that would take too many calls are copied out in full. */
final class ScatteredProducts {
    static final Rewrite<Matmul> REWRITE = new Rewrite<>(Matmul.class, (node, matmul) -> {
        Shape batch = node.batchShape();
        View[] starts = node.inputs().stream()
                .map(factor -> View.dense(Buffer.NONE, factor.batchShape()).broadcastTo(batch))
                .toArray(View[]::new);
        return LoopNest.overJobs(starts).runCount(1) <= ScatteredProducts.MAX_CALLS
                ? node
                : node.input(0).broadcastBatch(batch).then(matmul, node.input(1).broadcastBatch(batch));
    });

    private static final long MAX_CALLS = 256;

    private ScatteredProducts() {}
}
