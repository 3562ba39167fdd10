package io.warpline.ops.linalg;

import io.warpline.expand.Lu;
import io.warpline.expand.Statuses;
import io.warpline.expand.Triangles;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import java.util.List;
import java.util.function.UnaryOperator;

/** The factorisations that end after a fixed number of steps, and the determinant. */
public final class Factorisations {
    private enum Mode {
        REDUCED,
        COMPLETE
    }

    private static final Param<Boolean> UPPER = Param.flag(
            "upper", false, "Whether to read the upper triangle and return the upper factor, in place of the lower.");
    private static final Param<Mode> MODE = Param.choice(
            "mode",
            Mode.REDUCED,
            "With reduced, Q has as many columns as the shorter side of a. With complete, it is square.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named(
                            "lu_factor",
                            "LU with partial pivoting, packed for lu_solve: row i was swapped with row piv[i]. A singular matrix does not fail.")
                    .example("", "2 3 3")
                    .inputs("a")
                    .params(Operation.ON_ERROR)
                    .outputs("lu", "piv")
                    .lowering(Factorisations::luFactor),
            Operation.named("det", "The determinant.")
                    .example("", "3 4 4")
                    .inputs("a")
                    .result(call -> determinant(call, false).getFirst()),
            Operation.named("slogdet", "The determinant's sign, and the logarithm of its absolute value.")
                    .example("", "3 4 4")
                    .inputs("a")
                    .outputs("sign", "logabsdet")
                    .lowering(call -> determinant(call, true).subList(0, 2)),
            Operation.named("cholesky", "The Cholesky factor of a Hermitian, positive definite matrix.")
                    .example("", "2 3 3")
                    .inputs("a")
                    .params(UPPER, Operation.ON_ERROR)
                    .lowering(Factorisations::cholesky),
            Operation.named("qr", "a = Q R, where Q has orthonormal columns and R is upper triangular.")
                    .example("", "2 3 2")
                    .inputs("a")
                    .params(MODE, Operation.ON_ERROR)
                    .outputs("Q", "R")
                    .lowering(Factorisations::qr));

    private Factorisations() {}

    private static List<Node> luFactor(Call call) {
        Lu lu = Lu.of(Sizes.toFactorise(call.input("a", 2)), Purpose.FACTORS);
        Statuses statuses = lu.equilibration().statuses();
        return List.of(
                statuses.blank(
                        lu.factors()
                                .timesTwoTo(Triangles.upper(lu.equilibration().shifts())),
                        2),
                statuses.blank(lu.pivots().plus(-1), 1),
                statuses.numbers());
    }

    private static List<Node> determinant(Call call, boolean asLogarithm) {
        return Sizes.toFactorise(call.square("a"))
                .then(new Decomposition.Determinant(asLogarithm))
                .results();
    }

    /** The upper factor of a is the transpose of the lower factor of its transpose. */
    private static List<Node> cholesky(Call call) {
        UnaryOperator<Node> asLower = call.get(UPPER) ? Node::transposed : UnaryOperator.identity();
        Node all = asLower.apply(Sizes.toFactorise(call.square("a"))).then(new Decomposition.Cholesky());
        return List.of(asLower.apply(all.result(0)), all.result(1));
    }

    private static List<Node> qr(Call call) {
        Node a = call.input("a", 2);
        long basis = call.get(MODE) == Mode.COMPLETE ? a.length(-2) : Math.min(a.length(-2), a.length(-1));
        return Sizes.toRotate(a, basis).then(new Decomposition.Qr(basis)).results();
    }
}
