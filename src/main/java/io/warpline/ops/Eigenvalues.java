package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Matrices;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.List;

/** Eigenvalues and eigenvectors. */
final class Eigenvalues {
    private enum Triangle {
        L,
        U
    }

    /** An odd number with irregular bits, whose powers wrap around many times. */
    private static final double SCRAMBLER = 2_654_435_761.0;

    private static final Param<Triangle> UPLO =
            Param.choice("UPLO", Triangle.L, "The triangle to read: lower or upper.");

    static final List<Operation> OPERATIONS = List.of(
            Operation.named(
                            "eigh",
                            "The eigenvalues of a Hermitian matrix, least first, and its eigenvectors as columns.")
                    .inputs("a")
                    .batched(2)
                    .params(UPLO, Operation.ON_ERROR)
                    .outputs("eigenvalues", "eigenvectors")
                    .lowering(call -> hermitian(call, true)),
            Operation.named("eigvalsh", "The eigenvalues of a Hermitian matrix, least first.")
                    .inputs("a")
                    .batched(2)
                    .params(UPLO, Operation.ON_ERROR)
                    .lowering(call -> hermitian(call, false)),
            Operation.named(
                            "eig",
                            "The eigenvalues of a square matrix, in no set order, and its eigenvectors as columns. Both are complex.")
                    .inputs("a")
                    .batched(2)
                    .params(Operation.ON_ERROR)
                    .outputs("eigenvalues", "eigenvectors")
                    .lowering(call -> general(call, true)),
            Operation.named("eigvals", "The complex eigenvalues of a square matrix, in no set order.")
                    .inputs("a")
                    .batched(2)
                    .params(Operation.ON_ERROR)
                    .lowering(call -> general(call, false)));

    private Eigenvalues() {}

    private static List<Expression> hermitian(Call call, boolean withVectors) {
        PlanBuilder plan = call.plan();
        View given = call.square("a");
        boolean fromUpper = call.get(UPLO) == Triangle.U;
        DirectCall direct = new DirectCall(
                plan,
                fromUpper ? Primitive.Direct.Task.EIGH_UPPER : Primitive.Direct.Task.EIGH_LOWER,
                given,
                ResultTypes.working(given.dtype()));
        if (!direct.isOffered()) {
            return hermitianInSteps(plan, plan.view(Triangles.hermitian(given, fromUpper)), withVectors);
        }
        long order = given.length(-1);
        View values = direct.output(direct.dtype().realPart(), order);
        View vectors = direct.matrices(order, withVectors ? order : 0);
        View statuses = direct.run(values, vectors);
        return withVectors ? List.of(values, vectors, statuses) : List.of(values, statuses);
    }

    private static List<Expression> hermitianInSteps(PlanBuilder plan, View a, boolean withVectors) {
        boolean fragile = plan.capabilities().has(Capabilities.Trait.FRAGILE_EIGH);
        Scaled scaled = Scaled.of(plan, a, ResultTypes.working(a.dtype()), fragile);
        Matrices work = scaled.matrices();
        if (fragile) {
            roughen(plan, work.view());
        }
        View values = plan.allocate(work.dtype().realPart(), a.shape().dropLast(1));
        Statuses statuses = scaled.statuses()
                .after(
                        work,
                        info -> new Primitive.Eigh(work, values.value(), withVectors, info),
                        ItemStatus.NO_CONVERGENCE);
        Expression eigenvalues = statuses.blank(scaled.restoreVectors(values), 1);
        return withVectors
                ? List.of(eigenvalues, statuses.blank(scaled.rounded(work.view()), 2), statuses.numbers())
                : List.of(eigenvalues, statuses.numbers());
    }

    /**
     * cuSOLVER's reduction to tridiagonal form goes wrong, often silently, when the squares of a column underflow. That happens
     * with tiny entries, and with repeated ones, such as all ones, whose equal rounding errors cancel again at each step. So
     * off the diagonal, tiny entries become zero and the others move by up to two roundings, in a fixed, irregular pattern.
     */
    private static void roughen(PlanBuilder plan, View matrices) {
        double epsilon = Math.ulp(1.0);
        Expression row = Expression.position(matrices.length(-2), 1);
        Expression column = Expression.position(matrices.length(-1), 0);
        Expression seed = row.times(column).plus(row).plus(column).as(DType.UINT64);
        Expression mixed = seed.times(seed.number(SCRAMBLER));
        Expression noise = mixed.times(mixed)
                .times(mixed)
                .as(DType.INT64)
                .as(DType.FLOAT64)
                .scaled(0x1p-63 * 2 * epsilon);
        View largest = plan.reduceLast(Reducer.MAX, matrices.abs(), 2, DType.FLOAT64);
        Expression moved =
                matrices.scaled(noise.plus(1)).where(matrices.abs().above(largest.scaled(epsilon * epsilon)), 0);
        plan.assign(matrices, row.equalTo(column).choose(matrices, moved));
    }

    private static List<Expression> general(Call call, boolean withVectors) {
        PlanBuilder plan = call.plan();
        View a = call.square("a");
        // A change of units makes some entries huge and others tiny. In single precision, scaling would lose the tiny
        // ones.
        Scaled scaled = Scaled.of(plan, a, ResultTypes.working(a.dtype()), true);
        Matrices work = scaled.matrices();
        View values = plan.allocate(ResultTypes.complex(work.dtype()), a.shape().dropLast(1));
        Matrices vectors = scaled.statuses().allocate(work.dtype(), work.rows(), withVectors ? work.rows() : 0);
        Statuses statuses = scaled.statuses()
                .after(work, info -> new Primitive.Eig(work, values.value(), vectors, info), ItemStatus.NO_CONVERGENCE);
        Expression eigenvalues = statuses.blank(scaled.restoreVectors(values), 1);
        return withVectors
                ? List.of(
                        eigenvalues,
                        statuses.blank(scaled.rounded(unpacked(vectors.view(), values)), 2),
                        statuses.numbers())
                : List.of(eigenvalues, statuses.numbers());
    }

    /** Complex vectors from the form that {@link Primitive.Eig} gives. A pair's first eigenvalue lies above the real axis. */
    private static Expression unpacked(View vectors, View values) {
        if (vectors.dtype().isComplex()) {
            return vectors;
        }
        Expression side = values.expand(-2).imaginary();
        Expression column = Expression.position(vectors.length(-1), 0);
        Expression first = Operator.FROM_PARTS.of(vectors, vectors.lookUp(-1, column.plus(1)));
        Expression second = Operator.FROM_PARTS
                .of(vectors.lookUp(-1, column.plus(-1)), vectors)
                .conjugate();
        return side.above(0).choose(first, side.below(0).choose(second, vectors));
    }
}
