package io.warpline.ops.reduce;

import io.warpline.expand.Reduction;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** Operations that compare variables over their observations. Axes before the last two are batch axes. */
final class Covariances {
    private static final Param<Boolean> ROWVAR = Param.flag(
            "rowvar", true, "Whether each row is a variable and each column an observation, or the reverse.");
    private static final Param<Long> DDOF = Param.integer(
                    "ddof", "The divisor is the number of observations less this.")
            .byDefault("1");
    private static final Param<Optional<DType>> DTYPE = Param.dtype(
                    "The dtype of the products and the result. With none, float64 or complex128.")
            .optional();

    static final List<Operation> OPERATIONS = List.of(
            Operation.named(
                            "cov",
                            "The covariances of the variables in x, and then those in y. One vector gives a scalar. fweights repeats each observation, and aweights gives its importance.")
                    .example("", "2 3 6")
                    .optionalInputs("y", "fweights", "aweights")
                    .params(ROWVAR, DDOF, DTYPE)
                    .result(call -> shaped(call, covariances(call, call.get(DDOF)))),
            Operation.named("corrcoef", "Pearson's correlations of the variables in x, and then those in y.")
                    .example("", "2 3 6")
                    .optionalInputs("y")
                    .params(ROWVAR, DTYPE)
                    .result(call -> shaped(call, correlations(covariances(call, 1)))));

    private Covariances() {}

    /** The means are subtracted first and in double precision, which keeps the digits of a small spread. */
    private static Node covariances(Call call, long correction) {
        Node x = variables(call).wide();
        DType dtype = resultDtype(call, x).promote(DType.FLOAT32);
        Reduction over = new Reduction(x, List.of(x.rank() - 1));
        Optional<Node> importance = weights(call, "aweights", x);
        Optional<Node> counts = weights(call, "fweights", x);
        counts.ifPresent(given -> call.refuseIf(
                given.apply(Operator.ROUND).notEqualTo(given), "The input 'fweights' must hold whole numbers."));
        Optional<Node> weights =
                counts.map(given -> importance.map(given::times).orElse(given)).or(() -> importance);
        Node one = x.graph().constant(DType.FLOAT64, 1);
        Node total = weights.map(over::sum).orElse(one.number((double) over.length()));
        weights.ifPresent(_ -> call.refuseIf(total.equalTo(0), "The weights add up to 0."));
        Node lost = importance
                .map(given -> over.sum(weights.orElseThrow().times(given)).dividedBy(total))
                .orElse(one);
        Node freedom = total.minus(lost.scaled((double) correction)).apply(Operator.MAXIMUM, one.number(0));

        Node mean = over.sum(weights.map(x::scaled).orElse(x)).partwise(part -> part.dividedBy(total));
        Node centred = x.minus(mean);
        Node weighted = weights.map(centred::scaled).orElse(centred);
        return Matmul.of(centred.as(dtype), weighted.as(dtype).conjugate().transposed(), false)
                .partwise(part -> part.dividedBy(freedom));
    }

    /** Rounding could take one just past 1. */
    private static Node correlations(Node covariances) {
        Node spreads = covariances.diagonal(0).real().apply(Operator.SQRT);
        return covariances.partwise(part ->
                part.dividedBy(spreads.expand(-1)).dividedBy(spreads.expand(-2)).clamped(-1, 1));
    }

    /** With a row for each. */
    private static Node variables(Call call) {
        Node x = rowsOf(call, "x");
        if (call.optionalInput("y").isEmpty()) {
            return x;
        }
        Node y = rowsOf(call, "y");
        if (x.length(-1) != y.length(-1)) {
            throw Problem.invalid(
                    "The input 'x' has %d observations of each variable, but 'y' has %d.", x.length(-1), y.length(-1));
        }
        Shape batch = Checks.batchOf("x", x.batchShape(), "y", y.batchShape());
        return x.broadcastBatch(batch).concat(-2, y.broadcastBatch(batch));
    }

    private static Node rowsOf(Call call, String name) {
        Node given = call.input(name, 1);
        return given.rank() == 1 || call.get(ROWVAR) ? given.withRank(2) : given.transposed();
    }

    /** With the axes of the variables, and one row. */
    private static Optional<Node> weights(Call call, String name, Node x) {
        return call.optionalInput(name).map(_ -> {
            Node given = call.real(name, 1).wide();
            if (given.length(-1) != x.length(-1)) {
                throw Problem.invalid(
                        "The input '%s' needs an entry for each of the %d observations, but has shape %s.",
                        name, x.length(-1), given.shape());
            }
            call.refuseIf(given.lessThan(0), "The input '%s' holds a negative number.", name);
            return call.fitting(name, x.batchShape().append(x.length(-1)))
                    .wide()
                    .expand(-2)
                    .withRank(x.rank());
        });
    }

    private static Node shaped(Call call, Node matrices) {
        boolean isOneVector =
                call.input("x").rank() == 1 && call.optionalInput("y").isEmpty();
        return (isOneVector ? matrices.dropLast(2) : matrices).as(resultDtype(call, matrices));
    }

    private static DType resultDtype(Call call, Node x) {
        DType dtype = call.get(DTYPE).orElse(x.wide().dtype());
        if (!dtype.isInexact() || (x.dtype().isComplex() && !dtype.isComplex())) {
            throw Problem.invalid(
                    "The parameter 'dtype' must be %s, but is %s.",
                    x.dtype().isComplex() ? "complex for complex inputs" : "a floating-point one", dtype.label());
        }
        return dtype;
    }
}
