package io.warpline.cuda.rewrites;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.Rewrite;
import java.util.List;
import java.util.stream.Gatherers;

/** Writes as one formula what a large array's short axis would make slow. */
final class ShortAxes {
    /** A reduction's kernel gives each result a thread, which here would have one element to read. */
    static final Rewrite<ReduceOp.Reduce> LONE_ELEMENTS = new Rewrite<>(
            ReduceOp.Reduce.class,
            (node, reduce) -> isLarge(node) && node.shape().equals(node.input(0).shape()),
            (node, reduce) -> switch (reduce.reducer()) {
                case ARGMAX, ARGMIN -> node.graph().zeros(node.type());
                case MAX, MIN, PRODUCT -> node.input(0).as(node.dtype());
                // A sum starts from zero, and so is never -0.
                case SUM -> node.input(0).as(node.dtype()).plus(0);
            });

    /**
     * Each piece of a concatenation has a kernel. If it writes less than a sector of memory at a time, that takes as long as writing all
     * the pieces would. So a few neighbours become one, in which each element picks its source.
     */
    static final Rewrite<ArrayOp.Concat> NARROW_PIECES = new Rewrite<>(
            ArrayOp.Concat.class,
            (node, concat) -> isLarge(node)
                    && node.length(concat.axis()) > 1
                    && node.inputs().stream().allMatch(piece -> isNarrow(piece, concat.axis())),
            (node, concat) -> {
                List<Node> joined = node.inputs().stream()
                        .gather(Gatherers.windowFixed(ShortAxes.MAX_JOINED))
                        .map(pieces -> picked(pieces, concat.axis()))
                        .toList();
                return joined.getFirst()
                        .concat(concat.axis(), joined.stream().skip(1).toArray(Node[]::new));
            });

    /** A smaller array stays in the cache. */
    private static final long MIN_BYTES = 16 << 20;

    private static final int SECTOR_BYTES = 32;

    /** What one formula has operands and constants for. */
    private static final int MAX_JOINED = 4;

    private ShortAxes() {}

    private static boolean isLarge(Node node) {
        return node.type().sizeBytes() >= MIN_BYTES;
    }

    /** One that is computed is left to a fused kernel, which need not compute it for its neighbours' places too. */
    private static boolean isNarrow(Node piece, int axis) {
        return !piece.isEmpty()
                && !piece.base().op().isFusible()
                && piece.type().sizeBytes()
                                / piece.shape().dropLast(piece.rank() - axis).elementCount()
                        < SECTOR_BYTES;
    }

    private static Node picked(List<Node> pieces, int axis) {
        Node first = pieces.getFirst();
        Node place = first.graph()
                .iota(pieces.stream().mapToLong(piece -> piece.length(axis)).sum())
                .appendAxes(first.rank() - 1 - axis);
        Node all = first.lookUp(axis, place);
        long start = first.length(axis);
        for (Node piece : pieces.subList(1, pieces.size())) {
            Node within = place.plus((double) -start);
            all = within.lessThan(0).choose(all, piece.lookUp(axis, within));
            start += piece.length(axis);
        }
        return all;
    }
}
