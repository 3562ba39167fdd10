package io.warpline.expand;

import io.warpline.graph.Node;

/** Matrices that are made from one triangle of others. The other triangle may hold anything. */
public final class Triangles {
    private Triangles() {}

    public static Node lower(Node a) {
        return lower(a, 0);
    }

    /** Up to a diagonal. Positive offsets lie above the main one. */
    public static Node lower(Node a, long offset) {
        return a.where(a.indices(-1).greaterThan(columnOfDiagonal(a, offset)).not(), 0);
    }

    public static Node upper(Node a) {
        return upper(a, 0);
    }

    public static Node upper(Node a, long offset) {
        return a.where(columnOfDiagonal(a, offset).greaterThan(a.indices(-1)).not(), 0);
    }

    /** The column in which a diagonal crosses each row. */
    public static Node columnOfDiagonal(Node a, long offset) {
        return offset == 0
                ? a.indices(-2)
                : a.indices(-2).plus((double) Math.clamp(offset, -a.length(-2), a.length(-1)));
    }

    public static Node withUnitDiagonal(Node a) {
        return a.where(a.indices(-2).equalTo(a.indices(-1)).not(), 1);
    }

    /** The Hermitian matrices that have this triangle. Of the diagonal, only the real part is read. */
    public static Node hermitian(Node a, boolean fromUpper) {
        Node given = fromUpper
                ? a.indices(-1).greaterThan(a.indices(-2))
                : a.indices(-2).greaterThan(a.indices(-1));
        return a.indices(-2)
                .equalTo(a.indices(-1))
                .choose(a.real(), given.choose(a, a.transposed().conjugate()));
    }
}
