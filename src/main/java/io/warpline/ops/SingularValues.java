package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** The SVD, and the operations that decide a rank with it. Those work in double precision, as NumPy's tolerances assume. */
final class SingularValues {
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

    static final List<Operation> OPERATIONS = List.of(
            Operation.named("svd", "a = U diag(S) Vh, with the greatest singular value first.")
                    .inputs("a")
                    .batched(2)
                    .params(FULL_MATRICES, Operation.ON_ERROR)
                    .outputs("U", "S", "Vh")
                    .lowering(call -> {
                        Svd svd = decompose(call, call.get(FULL_MATRICES) ? Svd.Vectors.FULL : Svd.Vectors.REDUCED);
                        return List.of(
                                svd.u(), svd.values(), svd.vh(), svd.statuses().numbers());
                    }),
            Operation.named("svdvals", "The singular values, greatest first.")
                    .inputs("a")
                    .batched(2)
                    .params(Operation.ON_ERROR)
                    .lowering(call -> {
                        Svd svd = decompose(call, Svd.Vectors.NONE);
                        return List.of(svd.values(), svd.statuses().numbers());
                    }),
            Operation.named("pinv", "The Moore-Penrose pseudo-inverse.")
                    .inputs("a")
                    .batched(2)
                    .params(PINV_RTOL, Operation.ON_ERROR)
                    .lowering(SingularValues::pseudoInverse),
            Operation.named("matrix_rank", "The number of singular values that do not count as zero.")
                    .inputs("a")
                    .batched(2)
                    .params(RTOL, Operation.ON_ERROR)
                    .lowering(SingularValues::rank),
            Operation.named("lstsq", "The shortest x that brings a x nearest to b, at any shape and rank of a.")
                    .inputs("a", "b")
                    .params(RCOND, Systems.RHS, Operation.ON_ERROR)
                    .outputs("solution", "rank", "singular_values")
                    .lowering(SingularValues::leastSquares));

    /** A decomposition of matrices that were divided by two to the {@code shift}, and which of its singular values count. */
    private record Truncated(PlanBuilder plan, Svd svd, View values, Expression counts, Expression shift) {
        static Truncated of(PlanBuilder plan, View a, Svd.Vectors vectors, double tolerance) {
            // The singular values may overflow, or be subnormal, where the answer does not.
            Expression shift =
                    Shifts.safeShift(new Reduction(plan, a, List.of(a.rank() - 2, a.rank() - 1)), DType.FLOAT64);
            Svd svd = Svd.of(plan, plan.view(a.overTwoTo(shift)), a.dtype().promote(DType.FLOAT64), vectors);
            View values = plan.view(svd.values());
            View greatest = values.slice(-1, 0, Math.min(1, values.length(-1)));
            return new Truncated(plan, svd, values, values.above(greatest.times(greatest.number(tolerance))), shift);
        }

        View rank(DType dtype) {
            return plan.reduceLast(Reducer.SUM, counts, 1, dtype).dropLast(1);
        }

        /** V diag(1 / values) {@code matrices}, without the singular values that do not count. */
        View applyInverse(Expression matrices) {
            Expression divided = matrices.partwise(part -> part.over(values.expand(-1)))
                    .where(plan.view(counts).expand(-1), 0);
            return Matmul.multiply(plan, adjoint(svd.vh()).as(divided.dtype()), divided);
        }

        Expression adjoint(Expression matrices) {
            return plan.view(matrices).transposed().conjugate();
        }
    }

    private SingularValues() {}

    private static Svd decompose(Call call, Svd.Vectors vectors) {
        View a = call.input("a", 2);
        return Svd.of(call.plan(), a, ResultTypes.working(a.dtype()), vectors);
    }

    private static double roundingOf(View a, DType dtype) {
        double epsilon = ResultTypes.working(dtype).realPart() == DType.FLOAT32 ? Math.ulp(1f) : Math.ulp(1.0);
        return (double) Math.max(a.length(-2), a.length(-1)) * epsilon;
    }

    private static List<Expression> pseudoInverse(Call call) {
        View a = call.input("a", 2);
        Truncated truncated = Truncated.of(
                call.plan(), a, Svd.Vectors.REDUCED, call.get(PINV_RTOL).orElse(roundingOf(a, a.dtype())));
        Expression inverse =
                truncated.applyInverse(truncated.adjoint(truncated.svd().u())).overTwoTo(truncated.shift());
        Statuses statuses = truncated.svd().statuses();
        return List.of(statuses.blank(inverse.as(ResultTypes.working(a.dtype())), 2), statuses.numbers());
    }

    private static List<Expression> rank(Call call) {
        View a = call.input("a");
        if (a.rank() < 2) {
            View nonZero = call.plan().reduceLast(Reducer.MAX, a.as(DType.BOOL), a.rank(), DType.INT64);
            return List.of(
                    nonZero.dropLast(a.rank()),
                    Statuses.allFine(call.plan(), Shape.of()).numbers());
        }
        Truncated truncated =
                Truncated.of(call.plan(), a, Svd.Vectors.NONE, call.get(RTOL).orElse(roundingOf(a, a.dtype())));
        return List.of(truncated.rank(DType.INT64), truncated.svd().statuses().numbers());
    }

    private static List<Expression> leastSquares(Call call) {
        PlanBuilder plan = call.plan();
        View a = call.input("a", 2);
        Systems systems = Systems.of(call, "a");
        // As in LAPACK, a share that would keep all or nothing means the unit roundoff.
        double tolerance = call.get(RCOND)
                .map(share -> share > 0 && share < 1 ? share : Math.ulp(0.5))
                .orElse(roundingOf(a, DType.FLOAT64));
        Truncated truncated = Truncated.of(plan, a, Svd.Vectors.REDUCED, tolerance);
        DType wide = systems.dtype().promote(DType.FLOAT64);
        View sides = systems.sides();
        Expression shifts = Shifts.safeShift(new Reduction(plan, sides, List.of(sides.rank() - 2)), wide);
        View scaled = truncated.applyInverse(Matmul.multiply(
                plan,
                truncated.adjoint(truncated.svd().u()).as(wide),
                sides.as(wide).overTwoTo(shifts)));
        Expression solution = scaled.timesTwoTo(shifts.minus(truncated.shift()));
        Statuses statuses = truncated.svd().statuses().broadcastTo(systems.batch());
        View values = plan.view(truncated.values().expand(-1).timesTwoTo(truncated.shift()))
                .dropLast(1)
                .broadcastTo(systems.batch().append(truncated.values().length(-1)));
        return List.of(
                systems.shaped(statuses.blank(solution.as(systems.dtype()), 2)),
                truncated.rank(DType.INT32).broadcastTo(systems.batch()),
                values.as(systems.dtype().realPart()),
                statuses.numbers());
    }
}
