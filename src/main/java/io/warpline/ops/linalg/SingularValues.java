package io.warpline.ops.linalg;

import io.warpline.expand.Reduction;
import io.warpline.expand.Statuses;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;

/** The SVD, and the operations that decide a rank with it. Those work in double precision, as NumPy's tolerances assume. */
public final class SingularValues {
    private static final Param<Boolean> FULL_MATRICES = Param.flag(
            "full_matrices", true, "Whether U and Vh are square, or have one vector for each singular value.");
    private static final Param<Optional<Double>> RTOL = Param.number(
                    "rtol",
                    "Singular values up to this share of the greatest count as zero. With none, the longer side times the dtype's epsilon.")
            .optional();
    private static final Param<Optional<Double>> PINV_RTOL = RTOL.byDefault("1e-15");
    private static final Param<Optional<Double>> RCOND = Param.number(
                    "rcond",
                    "Singular values up to this share of the greatest count as zero. With none, the longer side times float64's epsilon.")
            .optional();

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("svd", "a = U diag(S) Vh, with the greatest singular value first.")
                    .example("", "2 3 3")
                    .inputs("a")
                    .params(FULL_MATRICES, Operation.ON_ERROR)
                    .outputs("U", "S", "Vh")
                    .lowering(call -> {
                        Svd svd = decompose(call, call.get(FULL_MATRICES) ? Svd.Vectors.FULL : Svd.Vectors.REDUCED);
                        return List.of(
                                svd.u(), svd.values(), svd.vh(), svd.statuses().numbers());
                    }),
            Operation.named("svdvals", "The singular values, greatest first.")
                    .example("", "3 8 5")
                    .inputs("a")
                    .params(Operation.ON_ERROR)
                    .lowering(call -> {
                        Svd svd = decompose(call, Svd.Vectors.NONE);
                        return List.of(svd.values(), svd.statuses().numbers());
                    }),
            Operation.named(
                            "pinv",
                            "The Moore-Penrose pseudo-inverse. A tolerance replaces rtol with one for each matrix.")
                    .example("", "2 3 5")
                    .inputs("a")
                    .optionalInputs("tolerance")
                    .params(PINV_RTOL, Operation.ON_ERROR)
                    .lowering(SingularValues::pseudoInverse),
            Operation.named(
                            "matrix_rank",
                            "The number of singular values that do not count as zero. A tolerance replaces rtol with one for each matrix.")
                    .example("", "2 3 5")
                    .inputs("a")
                    .optionalInputs("tolerance")
                    .params(RTOL, Operation.ON_ERROR)
                    .lowering(SingularValues::rank),
            Operation.named("lstsq", "The shortest x that brings a x nearest to b, at any shape and rank of a.")
                    .example("", "2 7 3, 7 2")
                    .inputs("a", "b")
                    .params(RCOND, Systems.RHS, Operation.ON_ERROR)
                    .outputs("solution", "rank", "singular_values")
                    .lowering(SingularValues::leastSquares));

    /** A decomposition of matrices that were divided by two to the {@code shift}, and which of its singular values count. */
    private record Truncated(Svd svd, Node counts, Node shift) {
        static Truncated of(Node a, Svd.Vectors vectors, Node tolerance) {
            // The singular values may overflow, or be subnormal, where the answer does not.
            Node shift = new Reduction(a, List.of(a.rank() - 2, a.rank() - 1)).safeShift(DType.FLOAT64);
            Svd svd = Svd.of(a.wide().dividedByTwoTo(shift), vectors);
            Node values = svd.values();
            Node greatest = values.slice(-1, 0, Math.min(1, values.length(-1)));
            return new Truncated(svd, values.greaterThan(greatest.times(tolerance)), shift);
        }

        Node rank(DType dtype) {
            return counts.reduceLast(Reducer.SUM, 1, dtype);
        }

        /** V diag(1 / values) {@code matrices}, without the singular values that do not count. */
        Node applyInverse(Node matrices) {
            Node divided = matrices.partwise(part -> part.dividedBy(svd.values().expand(-1)))
                    .where(counts.expand(-1), 0);
            return Matmul.of(adjoint(svd.vh()).as(divided.dtype()), divided, false);
        }

        Node adjoint(Node matrices) {
            return matrices.transposed().conjugate();
        }
    }

    private SingularValues() {}

    private static Svd decompose(Call call, Svd.Vectors vectors) {
        return Svd.of(call.input("a", 2), vectors);
    }

    private static double roundingOf(Node a, DType dtype) {
        double epsilon = ResultTypes.working(dtype).realPart() == DType.FLOAT32 ? Math.ulp(1f) : Math.ulp(1.0);
        return (double) Math.max(a.length(-2), a.length(-1)) * epsilon;
    }

    /** It broadcasts against the singular values. */
    private static Node toleranceOf(Call call, Param<Optional<Double>> rtol) {
        Node a = call.input("a");
        if (call.optionalInput("tolerance").isEmpty()) {
            return call.graph().constant(DType.FLOAT64, call.get(rtol).orElse(roundingOf(a, a.dtype())));
        }
        Node tolerance = call.real("tolerance", 0);
        if (!tolerance.shape().broadcastsTo(a.batchShape())) {
            throw Problem.invalid(
                    "The input 'tolerance', of shape %s, must broadcast to the batch axes of 'a', %s.",
                    tolerance.shape(), a.batchShape());
        }
        return tolerance.wide().expand(-1);
    }

    private static List<Node> pseudoInverse(Call call) {
        Node a = call.input("a", 2);
        Truncated truncated = Truncated.of(a, Svd.Vectors.REDUCED, toleranceOf(call, PINV_RTOL));
        Node inverse =
                truncated.applyInverse(truncated.adjoint(truncated.svd().u())).dividedByTwoTo(truncated.shift());
        Statuses statuses = truncated.svd().statuses();
        return List.of(statuses.blank(inverse.as(ResultTypes.working(a.dtype())), 2), statuses.numbers());
    }

    private static List<Node> rank(Call call) {
        Node a = call.input("a");
        if (a.rank() < 2) {
            return List.of(
                    a.as(DType.BOOL).reduceLast(Reducer.MAX, a.rank(), DType.INT64),
                    Statuses.allFine(a, a.rank()).numbers());
        }
        Truncated truncated = Truncated.of(a, Svd.Vectors.NONE, toleranceOf(call, RTOL));
        return List.of(truncated.rank(DType.INT64), truncated.svd().statuses().numbers());
    }

    private static List<Node> leastSquares(Call call) {
        Node a = call.input("a", 2);
        Systems systems = Systems.of(call, "a");
        // As in LAPACK, a share that would keep all or nothing means the unit roundoff.
        double tolerance = call.get(RCOND)
                .map(share -> share > 0 && share < 1 ? share : Math.ulp(0.5))
                .orElse(roundingOf(a, DType.FLOAT64));
        Truncated truncated = Truncated.of(a, Svd.Vectors.REDUCED, call.graph().constant(DType.FLOAT64, tolerance));
        DType wide = systems.dtype().promote(DType.FLOAT64);
        Node sides = systems.sides();
        Node shifts = new Reduction(sides, List.of(sides.rank() - 2)).safeShift(wide);
        Node scaled = truncated.applyInverse(Matmul.of(
                truncated.adjoint(truncated.svd().u()).as(wide), sides.as(wide).dividedByTwoTo(shifts), false));
        Node solution = scaled.timesTwoTo(shifts.minus(truncated.shift()));
        Statuses statuses = truncated.svd().statuses().broadcastTo(systems.batch());
        Node values = truncated
                .svd()
                .values()
                .expand(-1)
                .timesTwoTo(truncated.shift())
                .dropLast(1)
                .broadcastTo(systems.batch().append(truncated.svd().values().length(-1)));
        return List.of(
                systems.shaped(statuses.blank(solution.as(systems.dtype()), 2)),
                truncated.rank(DType.INT32).broadcastTo(systems.batch()),
                values.as(systems.dtype().realPart()),
                statuses.numbers());
    }
}
