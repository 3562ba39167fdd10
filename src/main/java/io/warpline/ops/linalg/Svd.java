package io.warpline.ops.linalg;

import io.warpline.expand.Statuses;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Node;

/** The singular value decompositions of a batch, a = u diag(values) vh. Failed items are NaN. */
public record Svd(Node u, Node values, Node vh, Statuses statuses) {
    public enum Vectors {
        NONE,
        REDUCED,
        FULL
    }

    /** A wide matrix is factorised as its transpose, which swaps and transposes the vectors. */
    public static Svd of(Node a, Vectors vectors) {
        boolean wide = a.length(-1) > a.length(-2);
        Node tall = wide ? a.transposed() : a;
        long basis = switch (vectors) {
            case NONE -> 0;
            case REDUCED -> tall.length(-1);
            case FULL -> tall.length(-2);
        };
        Node all = Sizes.toRotate(tall, basis).then(new Decomposition.Svd(basis));
        Statuses statuses = new Statuses(all.result(3));
        return wide
                ? new Svd(
                        all.result(2).transposed(), all.result(1), all.result(0).transposed(), statuses)
                : new Svd(all.result(0), all.result(1), all.result(2), statuses);
    }
}
