package io.warpline.cuda.rewrites;

import io.warpline.cuda.fusion.Members;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;

/**
 * A product of few rows and columns is one or two of cuBLAS's tiles, which leave most of the card idle however long its sums are. So those
 * are cut into a batch of stretches, whose products are then added.
 */
final class DeepProducts {
    static final Rewrite<Matmul> REWRITE = new Rewrite<>(Matmul.class, (node, _) -> takes(node), DeepProducts::cut);

    private static final long STRETCH = 2048;
    private static final long MIN_DEPTH = 16 * STRETCH;
    private static final long MAX_SIDE = 64;

    /** Each matrix of a batch then takes a call of its own. */
    private static final long MAX_BATCH = 16;

    private DeepProducts() {}

    /** A narrower product is left to a fused kernel. Half precision would round each stretch's. */
    private static boolean takes(Node product) {
        return product.input(0).length(-1) >= MIN_DEPTH
                && Math.max(product.length(-2), product.length(-1)) <= MAX_SIDE
                && product.batchShape().elementCount() <= MAX_BATCH
                && product.rank() < Shape.MAX_RANK
                && product.dtype() != DType.FLOAT16
                && !product.isEmpty()
                && !Members.canJoin(product);
    }

    private static Node cut(Node product, Matmul matmul) {
        Node a = product.input(0);
        Node b = product.input(1);
        long whole = a.length(-1) / STRETCH * STRETCH;
        long rest = a.length(-1) - whole;
        Node parts = stretchesOf(a.transposed(), whole).transposed().then(matmul, stretchesOf(b, whole));
        List<Integer> axis = List.of(parts.rank() - 3);
        Node sums = parts.reduce(Reducer.SUM, axis, product.dtype()).without(axis);
        return rest == 0 ? sums : sums.plus(a.slice(-1, whole, rest).then(matmul, b.slice(-2, whole, rest)));
    }

    /** So many of the first rows, along a new last axis of the batch. */
    private static Node stretchesOf(Node matrices, long rows) {
        return matrices.transposed().windows(rows / STRETCH, STRETCH, STRETCH).moveAxis(-3, -1);
    }
}
