package io.warpline.cuda.rewrites;

import io.warpline.graph.Decomposition;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Exponents;
import io.warpline.plan.Operator;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/**
 * Turns the SVD of a large matrix into a Hermitian eigenproblem, which a GPU solves several times as fast.
 *
 * <p>In single precision that is of A' A, formed in double precision. Squaring loses half of those digits at most, and leaves more than
 * the result holds. U is the Q of A V, and so is orthonormal even where singular values vanish.
 *
 * <p>Double precision has no digits to spare. Its singular values are the larger half of the eigenvalues of [0 A'; A 0], whose
 * eigenvectors have V above U. Those of a tiny value and its negative mix, so each half is made orthonormal again, from the largest value
 * down. That moves a vector by no more than a rounding over its value.
 */
final class SingularByEigenvalues {
    static final Rewrite<Decomposition.Svd> REWRITE = new Rewrite<>(
            Decomposition.Svd.class,
            SingularByEigenvalues::takes,
            (node, svd) ->
                    Exponents.isSingle(node.dtype()) ? bySquares(node, svd.basis()) : byEmbedding(node, svd.basis()));

    /** With fewer, Jacobi's method needs few enough rotations. */
    private static final int MIN_COLUMNS = 49;

    /** Up to here it also wins on a batch that fills the card. */
    private static final int MAX_JACOBI_COLUMNS = 80;

    private static final int MIN_JACOBI_BATCH = 256;

    /** The eigenproblem takes several times the matrix's memory. */
    private static final int MAX_COLUMNS = 4096;

    private SingularByEigenvalues() {}

    private static boolean takes(Node node, Decomposition.Svd svd) {
        Node a = node.input(0);
        return !a.isEmpty()
                && a.length(-1) >= MIN_COLUMNS
                && a.length(-1) <= MAX_COLUMNS
                && a.rank() < Shape.MAX_RANK
                && (a.length(-1) > MAX_JACOBI_COLUMNS || a.batchShape().elementCount() < MIN_JACOBI_BATCH);
    }

    private static Node bySquares(Node node, long basis) {
        Node a = node.input(0).wide();
        Node eigh = Matmul.of(a.conjugate().transposed(), a, false).then(new Decomposition.Eigh(false, basis > 0));
        Node values = notNegative(eigh.result(0).flip(-1)).apply(Operator.SQRT);
        if (basis == 0) {
            return withoutVectors(node, values, eigh.result(2));
        }
        Node v = eigh.result(1).flip(-1);
        // With the longest near 1, the columns fit single precision.
        Node columns = Matmul.of(a, v, false)
                .dividedByTwoTo(values.slice(-1, 0, 1).exponent().expand(-1).clamped(-200, 200));
        return node.graph()
                .tuple(
                        orthonormal(columns.as(node.dtype()), basis),
                        values.as(node.dtype().realPart()),
                        v.conjugate().transposed().as(node.dtype()),
                        eigh.result(2));
    }

    private static Node byEmbedding(Node node, long basis) {
        Node a = node.input(0);
        long order = a.length(-1);
        boolean isTall = a.length(-2) > order;
        Node qr = a.then(new Decomposition.Qr(Math.max(order, basis)));
        Node wide = (isTall ? qr.result(1).slice(-2, 0, order) : a).fitted(-1, 2 * order);
        Node eigh = wide.number(0)
                .broadcastTo(wide.shape())
                .concat(-2, wide)
                .then(new Decomposition.Eigh(false, basis > 0));
        Node values = notNegative(eigh.result(0).flip(-1).slice(-1, 0, order));
        if (basis == 0) {
            return withoutVectors(node, values, eigh.result(2));
        }
        Node vectors = eigh.result(1).flip(-1).slice(-1, 0, order);
        Node v = orthonormal(vectors.slice(-2, 0, order), order);
        Node u = orthonormal(vectors.slice(-2, order, order), order);
        if (isTall) {
            Node q = qr.result(0);
            u = Matmul.of(q.slice(-1, 0, order), u, false).concat(-1, q.slice(-1, order, basis - order));
        }
        return node.graph().tuple(u, values, v.conjugate().transposed(), eigh.result(2));
    }

    /** So many columns of Q, of which the first point as the given ones do. */
    private static Node orthonormal(Node columns, long basis) {
        Node qr = columns.then(new Decomposition.Qr(basis));
        Node isNegative =
                qr.result(1).diagonal(0).real().fitted(-1, basis).lessThan(0).expand(-2);
        return isNegative.choose(qr.result(0).negated(), qr.result(0));
    }

    private static Node notNegative(Node values) {
        return values.apply(Operator.MAXIMUM, values.number(0));
    }

    private static Node withoutVectors(Node node, Node values, Node statuses) {
        List<TensorType> types = node.op().types(node.inputs());
        GraphBuilder graph = node.graph();
        return graph.tuple(
                graph.zeros(types.get(0)), values.as(types.get(1).dtype()), graph.zeros(types.get(2)), statuses);
    }
}
