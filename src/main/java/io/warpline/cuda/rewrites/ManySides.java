package io.warpline.cuda.rewrites;

import io.warpline.cuda.fusion.Members;
import io.warpline.cuda.linalg.Panels;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.tensor.Shape;
import java.util.stream.LongStream;

/**
 * Cuts the many right-hand sides of a small matrix into a batch of a few each, which fit in registers. Factorising the matrix again for
 * each costs less than leaving the card idle.
 */
final class ManySides {
    static final Rewrite<Decomposition.Solve> REWRITE =
            new Rewrite<>(Decomposition.Solve.class, ManySides::takes, ManySides::cut);

    /** Past this order, working in panels is quicker until the sides are very many. */
    private static final int MAX_CHEAP_ORDER = 16;

    /** Of a row of the sides of one part. */
    private static final int PART_BYTES = 64;

    private ManySides() {}

    private static boolean takes(Node node, Decomposition.Solve solve) {
        long order = node.length(-2);
        return !node.isEmpty()
                && node.rank() < Shape.MAX_RANK
                && order <= Members.MAX_LONE_ORDER
                && !Members.isAlwaysFused(node)
                && (order <= MAX_CHEAP_ORDER || node.length(-1) > Panels.MAX_SIDES);
    }

    private static Node cut(Node node, Decomposition.Solve solve) {
        Node b = node.input(1);
        long sides = b.length(-1);
        long most = PART_BYTES / b.dtype().sizeBytes();
        // Padding takes a copy, so parts of half the size are better if they need none.
        long each = LongStream.rangeClosed(most / 2, most)
                .filter(width -> sides % width == 0)
                .max()
                .orElse(most);
        long parts = Math.ceilDiv(sides, each);
        Node cut = b.fitted(-1, parts * each).reshape(b.shape().dropLast(1).append(parts, each));
        Node all = node.input(0).expand(-3).then(solve, cut.moveAxis(-2, -3));
        return node.graph()
                .tuple(
                        all.result(0)
                                .moveAxis(-3, -2)
                                .reshape(node.shape().with(-1, parts * each))
                                .slice(-1, 0, sides),
                        all.result(1).dropLast(1));
    }
}
