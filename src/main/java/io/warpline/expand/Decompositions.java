package io.warpline.expand;

import io.warpline.graph.Decomposition;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Exponents;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** Writes whole solves and factorisations as library calls, with the screening and scaling around them. */
public final class Decompositions {
    /** A direct solve factorises a matrix again wherever the batch repeats it, which for a small one is still quicker. */
    private static final int MAX_REPEATED_ORDER = 32;

    /** Which decompositions a back end takes whole, as a {@link Primitive.Direct}. */
    public interface Offer {
        Offer NONE = (_, _, _, _) -> false;

        /** The sides are those of the last input, and the matrices are not empty. */
        boolean includes(Primitive.Direct.Task task, DType dtype, long rows, long columns);

        default boolean takes(Node node, Decomposition op) {
            Node a = node.input(0);
            boolean repeats = op instanceof Decomposition.Solve
                    && a.batchShape().elementCount() < node.batchShape().elementCount();
            return !a.isEmpty()
                    && (!repeats || a.length(-1) <= MAX_REPEATED_ORDER)
                    && includes(
                            op.task(),
                            a.dtype(),
                            a.length(-2),
                            node.inputs().getLast().length(-1));
        }
    }

    private Decompositions() {}

    public static Rewrite<Decomposition> expandUnless(Offer offer) {
        return new Rewrite<>(Decomposition.class, (node, op) -> !offer.takes(node, op), Decompositions::expand);
    }

    /** Has some of them work in double precision, and rounds their results. */
    public static Rewrite<Decomposition> widen(BiPredicate<Node, Decomposition> wanted) {
        return new Rewrite<>(Decomposition.class, wanted, (node, op) -> {
            Node wide =
                    node.graph().add(op, node.inputs().stream().map(Node::wide).toList());
            List<TensorType> types = op.types(node.inputs());
            return node.graph()
                    .tuple(IntStream.range(0, types.size())
                            .mapToObj(index ->
                                    wide.result(index).as(types.get(index).dtype()))
                            .toArray(Node[]::new));
        });
    }

    private static Node expand(Node node, Decomposition op) {
        Node a = node.input(0);
        return switch (op) {
            case Decomposition.Solve _ -> {
                Lu lu = Lu.of(a, Purpose.ELIMINATION);
                yield a.graph()
                        .tuple(
                                lu.solve(node.input(1)),
                                lu.statuses().broadcastTo(node.batchShape()).numbers());
            }
            case Decomposition.Determinant(boolean asLogarithm) -> {
                Lu lu = Lu.of(a, Purpose.ELIMINATION);
                Node fine = Statuses.allFine(a, 2).numbers();
                yield asLogarithm
                        ? a.graph().tuple(lu.signs(), lu.logarithms(), fine)
                        : a.graph().tuple(lu.determinants(), unwanted(node, 1), fine);
            }
            case Decomposition.Cholesky _ -> cholesky(a);
            case Decomposition.Eigh eigh -> eigh(node, eigh);
            case Decomposition.Qr(long basis) -> qr(a, basis);
            case Decomposition.Svd(long basis) -> svd(a, basis);
        };
    }

    private static Node cholesky(Node a) {
        Node read = Triangles.lower(a.dtype().isComplex() ? Triangles.hermitian(a, false) : a);
        Statuses screened = Statuses.screen(read);
        Node lifts = liftsOf(a.diagonal(0).expand(-1));
        Node all = screened.admit(read.timesTwoTo(lifts.plus(lifts.transposed())))
                .transposed()
                .then(new LibraryOp.Cholesky());
        Node factors = all.result(0).transposed();
        // Only an indefinite matrix can overflow, and not every routine notices the NaN that follows.
        Node overflowed = factors.diagonal(0).isFinite().not().reduceLast(Reducer.MAX, 1, DType.BOOL);
        Statuses statuses =
                screened.failing(all.result(1).as(DType.BOOL).or(overflowed), ItemStatus.NOT_POSITIVE_DEFINITE);
        return a.graph().tuple(statuses.blank(Triangles.lower(factors).dividedByTwoTo(lifts), 2), statuses.numbers());
    }

    /** The power of two for each row and its column that keeps a tiny diagonal entry's updates from being subnormal. */
    private static Node liftsOf(Node diagonal) {
        boolean single = Exponents.isSingle(diagonal.dtype());
        Node exponents = diagonal.real().exponent();
        return exponents.number(single ? 40 : 300).where(exponents.lessThan(single ? -90 : -900), 0);
    }

    private static Node eigh(Node node, Decomposition.Eigh op) {
        Scaled scaled = Scaled.of(Triangles.hermitian(node.input(0), op.fromUpper()));
        List<Node> results = scaled.through(new LibraryOp.Eigh(op.withVectors()));
        Statuses statuses = scaled.statuses().failing(results.getLast(), ItemStatus.NO_CONVERGENCE);
        Node vectors = op.withVectors() ? statuses.blank(results.getFirst().transposed(), 2) : unwanted(node, 1);
        return node.graph().tuple(statuses.blank(scaled.restore(results.get(1)), 1), vectors, statuses.numbers());
    }

    private static Node qr(Node a, long basis) {
        Scaled scaled = Scaled.byColumns(a);
        List<Node> results = scaled.through(new LibraryOp.Qr(basis));
        Node r = Triangles.upper(
                results.getFirst().transposed().slice(-2, 0, basis).timesTwoTo(scaled.shift()));
        Statuses statuses = scaled.statuses();
        return a.graph()
                .tuple(statuses.blank(basisOf(a, results.getLast()), 2), statuses.blank(r, 2), statuses.numbers());
    }

    private static Node svd(Node a, long basis) {
        Scaled scaled = Scaled.of(a);
        List<Node> results = scaled.through(new LibraryOp.Svd(basis));
        Statuses statuses = scaled.statuses().failing(results.getLast(), ItemStatus.NO_CONVERGENCE);
        return a.graph()
                .tuple(
                        statuses.blank(basisOf(a, results.get(2)), 2),
                        statuses.blank(scaled.restore(results.get(1)), 1),
                        statuses.blank(results.get(3).transposed(), 2),
                        statuses.numbers());
    }

    /** A matrix without columns can still have a complete one. */
    private static Node basisOf(Node a, Node transposed) {
        Node basis = transposed.transposed();
        return a.isEmpty()
                ? a.graph()
                        .identity(a.dtype(), basis.length(-2), basis.length(-1))
                        .broadcastTo(basis.shape())
                : basis;
    }

    /** A result that has no columns. */
    private static Node unwanted(Node node, int result) {
        return node.graph().zeros(node.result(result).type());
    }
}
