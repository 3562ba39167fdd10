package io.warpline.cuda.rewrites;

import io.warpline.cuda.linalg.RegisterQr;
import io.warpline.expand.Triangles;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.tensor.Shape;
import java.util.List;

/**
 * Spreads the QR of a tall, thin matrix over the card, as a batch of blocks of its rows, and gives the SVD only its R.
 *
 * <pre>
 * [head]   [I      ] [head]
 * [ a1 ] = [  q1   ] [ r1 ]     and the shorter matrix on the right is factorised in the same way
 * [ a2 ]   [     q2] [ r2 ]
 * </pre>
 *
 * The head has all the rows that meet the diagonal. Householder's method sees the rows beneath those only through their columns' inner
 * products, which the blocks' R have too. So the last factorisation finds the R that LAPACK would for the whole matrix, with its signs.
 */
final class TallMatrices {
    static final Rewrite<LibraryOp> REWRITE = new Rewrite<>(
            LibraryOp.class,
            TallMatrices::wants,
            (node, routine) -> routine instanceof LibraryOp.Svd(long basis)
                    ? svd(node.input(0).transposed(), basis)
                    : qr(node.input(0).transposed()));

    /** Jacobi's method needs so few sweeps for fewer columns that it is not worth a further factorisation to shorten them. */
    private static final int MIN_COLUMNS_TO_SHORTEN = 8;

    /** Of matrices as they are meant, not transposed. {@code q} has no columns if none were asked for. */
    private record Factors(Node q, Node r) {}

    private TallMatrices() {}

    private static boolean wants(Node node, LibraryOp routine) {
        Node transposed = node.input(0);
        if (transposed.isEmpty() || transposed.rank() == Shape.MAX_RANK) {
            return false;
        }
        long rows = transposed.length(-1);
        long columns = transposed.length(-2);
        long maxRows = RegisterQr.maxRows(transposed.dtype(), columns);
        boolean isTall = rows > RegisterQr.MAX_SHORT_ROWS && Math.min(rows, maxRows) >= 2 * columns;
        return switch (routine) {
            case LibraryOp.Qr(long basis) -> isTall && basis == columns && rows > maxRows;
            case LibraryOp.Svd(long basis) ->
                isTall && basis <= columns && (rows > maxRows || columns >= MIN_COLUMNS_TO_SHORTEN);
            default -> false;
        };
    }

    private static Node qr(Node a) {
        Factors factors = factorise(a, a.length(-1));
        // The routine gives R in a matrix of a's shape. A look-up pads it without a kernel.
        Node padded = factors.r().transposed().lookUp(-1, a.graph().iota(a.length(-2)));
        return a.graph().tuple(padded, factors.q().transposed());
    }

    private static Node svd(Node a, long basis) {
        Factors factors = factorise(a, basis);
        List<Node> ofR = factors.r().transposed().then(new LibraryOp.Svd(basis)).results();
        Node u = basis == 0 ? factors.q() : Matmul.of(factors.q(), ofR.get(2).transposed(), false);
        return a.graph().tuple(a.transposed(), ofR.get(1), u.transposed(), ofR.get(3), ofR.get(4));
    }

    private static Factors factorise(Node a, long basis) {
        long rows = a.length(-2);
        long columns = a.length(-1);
        long maxRows = RegisterQr.maxRows(a.dtype(), columns);
        if (rows <= maxRows) {
            Node all = a.transposed().then(new LibraryOp.Qr(basis));
            return new Factors(
                    all.result(1).transposed(),
                    Triangles.upper(all.result(0).transposed().slice(-2, 0, columns)));
        }
        // The blocks are equal, and taller than their R. The head takes the rows that are left over.
        long beneath = rows - columns;
        long height = Math.max(columns + 1, beneath / Math.ceilDiv(beneath, maxRows));
        long count = beneath / height;
        long head = rows - count * height;

        Factors blocks = factorise(blocksOf(a, head, count), basis);
        Factors shorter = factorise(stacked(a, head, blocks.r()), basis);
        Node q = basis == 0
                ? a.slice(-1, 0, 0)
                : stacked(shorter.q(), head, Matmul.of(blocks.q(), blocksOf(shorter.q(), head, count), false));
        return new Factors(q, shorter.r());
    }

    /** The rows beneath the head, as {@code count} matrices along a new last axis of the batch. */
    private static Node blocksOf(Node a, long head, long count) {
        long rows = a.length(-2) - head;
        return a.slice(-2, head, rows).reshape(a.batchShape().append(count, rows / count, a.length(-1)));
    }

    /** The head of {@code a}, above such blocks. */
    private static Node stacked(Node a, long head, Node blocks) {
        Shape joined = a.shape().with(a.rank() - 2, blocks.length(-3) * blocks.length(-2));
        return a.slice(-2, 0, head).concat(-2, blocks.reshape(joined));
    }
}
