package io.warpline.cuda.rewrites;

import io.warpline.plan.Exponents;
import io.warpline.graph.GraphBuilder;
import io.warpline.cuda.linalg.HermitianValues;
import io.warpline.tensor.TensorType;
import io.warpline.graph.Node;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Operator;
import io.warpline.graph.Matmul;
import java.util.List;

/**
 * Turns the SVD of a large matrix into a Hermitian eigenproblem, which a GPU solves several times as fast.
 *
 * <p>In single precision that is of A' A, formed in double precision. Squaring loses half of those digits at most, and leaves more than
 * the result holds. U is the Q of A V, and so is orthonormal even where singular values vanish.
 *
 * <p>Double precision has no digits to spare. Its singular values are the larger half of the eigenvalues of [0 A'; A 0]. That does not
 * give the vectors, since those of a tiny value and its negative mix.
 */
final class SingularByEigenvalues {
    static final Rewrite<Decomposition.Svd> REWRITE = new Rewrite<>(
            Decomposition.Svd.class,
            SingularByEigenvalues::takes,
            (node, svd) -> Exponents.isSingle(node.dtype()) ? bySquares(node, svd.basis()) : byEmbedding(node));

    /** With fewer, Jacobi's method needs few enough rotations. */
    private static final int MIN_COLUMNS = 49;

    private SingularByEigenvalues() {}

    private static boolean takes(Node node, Decomposition.Svd svd) {
        Node a = node.input(0);
        return !a.isEmpty()
                && a.length(-1) >= MIN_COLUMNS
                && (Exponents.isSingle(a.dtype()) || HermitianValues.takes(a.dtype(), 2 * a.length(-1), svd.basis() > 0));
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
        Node columns = Matmul.of(a, v, false).dividedByTwoTo(values.slice(-1, 0, 1).exponent().expand(-1).clamped(-200, 200));
        Node qr = columns.as(node.dtype()).then(new Decomposition.Qr(basis));
        Node isNegative = qr.result(1).diagonal(0).real().fitted(-1, basis).lessThan(0).expand(-2);
        return node.graph()
                .tuple(
                        isNegative.choose(qr.result(0).negated(), qr.result(0)),
                        values.as(node.dtype().realPart()),
                        v.conjugate().transposed().as(node.dtype()),
                        eigh.result(2));
    }

    private static Node byEmbedding(Node node) {
        Node a = node.input(0);
        long order = a.length(-1);
        Node square = a.length(-2) == order ? a : a.then(new Decomposition.Qr(order)).result(1);
        Node wide = square.fitted(-1, 2 * order);
        Node eigh = wide.number(0).broadcastTo(wide.shape()).concat(-2, wide).then(new Decomposition.Eigh(false, false));
        return withoutVectors(node, notNegative(eigh.result(0).flip(-1).slice(-1, 0, order)), eigh.result(2));
    }

    private static Node notNegative(Node values) {
        return values.apply(Operator.MAXIMUM, values.number(0));
    }

    private static Node withoutVectors(Node node, Node values, Node statuses) {
        List<TensorType> types = node.op().types(node.inputs());
        GraphBuilder graph = node.graph();
        return graph.tuple(graph.zeros(types.get(0)), values.as(types.get(1).dtype()), graph.zeros(types.get(2)), statuses);
    }
}
