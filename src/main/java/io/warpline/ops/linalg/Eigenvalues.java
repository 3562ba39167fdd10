package io.warpline.ops.linalg;

import io.warpline.expand.Scaled;
import io.warpline.expand.Statuses;
import io.warpline.graph.Decomposition;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.List;

/** Eigenvalues and eigenvectors. */
public final class Eigenvalues {
    private enum Triangle {
        L,
        U
    }

    private static final Param<Triangle> UPLO =
            Param.choice("UPLO", Triangle.L, "The triangle to read: lower or upper.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named(
                            "eigh",
                            "The eigenvalues of a Hermitian matrix, least first, and its eigenvectors as columns.")
                    .example("", "2 3 3")
                    .inputs("a")
                    .params(UPLO, Operation.ON_ERROR)
                    .outputs("eigenvalues", "eigenvectors")
                    .lowering(call -> hermitian(call, true)),
            Operation.named("eigvalsh", "The eigenvalues of a Hermitian matrix, least first.")
                    .example("", "2 3 3")
                    .inputs("a")
                    .params(UPLO, Operation.ON_ERROR)
                    .lowering(call -> hermitian(call, false)),
            Operation.named(
                            "eig",
                            "The eigenvalues of a square matrix, in no set order, and its eigenvectors as columns. Both are complex.")
                    .example("", "2 4 4")
                    .inputs("a")
                    .params(Operation.ON_ERROR)
                    .outputs("eigenvalues", "eigenvectors")
                    .lowering(call -> general(call, true)),
            Operation.named("eigvals", "The complex eigenvalues of a square matrix, in no set order.")
                    .example("", "2 4 4")
                    .inputs("a")
                    .params(Operation.ON_ERROR)
                    .lowering(call -> general(call, false)));

    private Eigenvalues() {}

    private static List<Node> hermitian(Call call, boolean withVectors) {
        Node all = Sizes.toRotate(call.square("a"), 0)
                .then(new Decomposition.Eigh(call.get(UPLO) == Triangle.U, withVectors));
        return withVectors ? all.results() : List.of(all.result(0), all.result(2));
    }

    private static List<Node> general(Call call, boolean withVectors) {
        Node a = Sizes.toRotate(call.square("a"), 0);
        DType dtype = ResultTypes.complex(a.dtype());
        // A change of units makes some entries huge and others tiny, which scaling in single precision would lose.
        Scaled scaled = Scaled.of(a.wide());
        List<Node> results = scaled.through(new LibraryOp.Eig(withVectors));
        Statuses statuses = scaled.statuses().failing(results.getLast(), ItemStatus.NO_CONVERGENCE);
        Node values = statuses.blank(scaled.restore(results.get(1)).as(dtype), 1);
        return withVectors
                ? List.of(
                        values,
                        statuses.blank(
                                unpacked(results.get(2).transposed(), results.get(1))
                                        .as(dtype),
                                2),
                        statuses.numbers())
                : List.of(values, statuses.numbers());
    }

    /** Complex vectors from the form that {@link Primitive.Eig} gives. A pair's first eigenvalue lies above the real axis. */
    private static Node unpacked(Node vectors, Node values) {
        if (vectors.dtype().isComplex()) {
            return vectors;
        }
        Node side = values.expand(-2).imaginary();
        Node column = vectors.indices(-1);
        Node first = vectors.withImaginary(vectors.lookUp(-1, column.plus(1)));
        Node second = vectors.lookUp(-1, column.plus(-1)).withImaginary(vectors).conjugate();
        return side.greaterThan(0).choose(first, side.lessThan(0).choose(second, vectors));
    }
}
