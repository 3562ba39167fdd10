package io.warpline.cuda.rewrites;

import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.Rewrite;

/** A tournament pays only if it can drop most of a line unsorted. Otherwise our sorts are quicker. */
final class SortedTopK {
    static final Rewrite<ReduceOp.TopK> REWRITE = new Rewrite<>(
            ReduceOp.TopK.class,
            (node, topK) -> !node.isEmpty() && node.input(0).length(-1) / topK.k() < SortedTopK.MIN_ELEMENTS_PER_WINNER,
            SortedTopK::sorted);

    private static final long MIN_ELEMENTS_PER_WINNER = 128;

    private SortedTopK() {}

    /** A sort has NaN last in either direction, so the largest come from the end of an ascending one. Reversing the line gives ties to the first. */
    private static Node sorted(Node node, ReduceOp.TopK topK) {
        Node x = node.input(0);
        if (!topK.largest()) {
            return Ordering.argsort(x, -1, false).slice(-1, 0, topK.k());
        }
        Node fromEnd = Ordering.argsort(x.flip(-1), -1, false).flip(-1).slice(-1, 0, topK.k());
        return fromEnd.number(x.length(-1) - 1.0).minus(fromEnd);
    }
}
