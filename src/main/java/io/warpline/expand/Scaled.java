package io.warpline.expand;

import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import java.util.List;

/**
 * Matrices that are ready for an orthogonal factorisation: screened, and scaled so that their squares fit.
 *
 * @param shift the power of two that each matrix or column was divided by. It broadcasts against the matrices.
 */
public record Scaled(Node matrices, Statuses statuses, Node shift) {
    public static Scaled of(Node a) {
        return of(a, List.of(a.rank() - 2, a.rank() - 1));
    }

    /** With a shift for each column, so that they may be in any units. */
    static Scaled byColumns(Node a) {
        return of(a, List.of(a.rank() - 2));
    }

    private static Scaled of(Node a, List<Integer> axes) {
        Statuses statuses = Statuses.screen(a);
        Node shift = new Reduction(a, axes).safeShift(a.dtype());
        return new Scaled(statuses.admit(a.dividedByTwoTo(shift)), statuses, shift);
    }

    /** The results of a routine, whose matrices are transposed. */
    public List<Node> through(LibraryOp routine) {
        return matrices.transposed().then(routine).results();
    }

    /** A vector of each item that grows with the input, at the input's size. */
    public Node restore(Node vectors) {
        return vectors.expand(-1).timesTwoTo(shift).dropLast(1);
    }
}
