package io.warpline.ops;

import io.warpline.plan.Exponents;
import io.warpline.plan.Expression;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.List;

/** The factorisations that end after a fixed number of steps, and the determinant. */
final class Factorisations {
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

    static final List<Operation> OPERATIONS = List.of(
            Operation.named(
                            "lu_factor",
                            "LU with partial pivoting, packed for lu_solve: row i was swapped with row piv[i]. A singular matrix does not fail.")
                    .inputs("a")
                    .batched(2)
                    .params(Operation.ON_ERROR)
                    .outputs("lu", "piv")
                    .lowering(Factorisations::luFactor),
            Operation.named("det", "The determinant.").inputs("a").batched(2).result(Factorisations::determinant),
            Operation.named("slogdet", "The determinant's sign, and the logarithm of its absolute value.")
                    .inputs("a")
                    .batched(2)
                    .outputs("sign", "logabsdet")
                    .lowering(Factorisations::logDeterminant),
            Operation.named("cholesky", "The Cholesky factor of a Hermitian, positive definite matrix.")
                    .inputs("a")
                    .batched(2)
                    .params(UPPER, Operation.ON_ERROR)
                    .lowering(Factorisations::cholesky),
            Operation.named("qr", "a = Q R, where Q has orthonormal columns and R is upper triangular.")
                    .inputs("a")
                    .batched(2)
                    .params(MODE, Operation.ON_ERROR)
                    .outputs("Q", "R")
                    .lowering(Factorisations::qr));

    private Factorisations() {}

    private static List<Expression> luFactor(Call call) {
        View a = call.input("a", 2);
        Equilibration equilibration = Equilibration.of(call.plan(), a, ResultTypes.working(a.dtype()), Purpose.FACTORS);
        Lu lu = Lu.of(equilibration);
        Statuses statuses = lu.screened();
        return List.of(
                statuses.blank(lu.factors().view().timesTwoTo(Triangles.upper(equilibration.shifts())), 2),
                statuses.blank(lu.pivots().plus(-1), 1),
                statuses.numbers());
    }

    private static DirectCall direct(Call call, Primitive.Direct.Task task, View a) {
        return new DirectCall(call.plan(), task, a, ResultTypes.working(a.dtype()));
    }

    private static Expression determinant(Call call) {
        DirectCall direct = direct(call, Primitive.Direct.Task.DETERMINANT, call.square("a"));
        if (direct.isOffered()) {
            View determinants = direct.output(direct.dtype());
            var _ = direct.run(determinants, direct.matrices(1, 0));
            return determinants;
        }
        return Determinants.of(call.plan(), call.square("a")).values();
    }

    private static List<Expression> logDeterminant(Call call) {
        DirectCall direct = direct(call, Primitive.Direct.Task.DETERMINANT, call.square("a"));
        if (direct.isOffered()) {
            View signs = direct.output(direct.dtype());
            View sizes = direct.output(direct.dtype().realPart());
            var _ = direct.run(signs, sizes);
            return List.of(signs, sizes);
        }
        return Determinants.of(call.plan(), call.square("a")).logarithms();
    }

    /** The upper factor of a is the transpose of the lower factor of its transpose. */
    private static List<Expression> cholesky(Call call) {
        boolean upper = call.get(UPPER);
        View a = upper ? call.square("a").transposed() : call.square("a");
        DirectCall direct = direct(call, Primitive.Direct.Task.CHOLESKY, a);
        if (direct.isOffered()) {
            View lower = direct.matrices(a.length(-2), a.length(-1));
            return List.of(upper ? lower.transposed() : lower, direct.run(lower));
        }
        Expression read = Triangles.lower(a.dtype().isComplex() ? Triangles.hermitian(a, false) : a);
        Statuses screened = Statuses.screen(call.plan(), read);
        View lifts = liftsOf(call.plan(), a.diagonal(0).expand(-1), direct.dtype());
        Matrices factors = screened.admit(read.as(direct.dtype()).timesTwoTo(lifts.plus(lifts.transposed())));
        Statuses statuses = screened.after(
                factors, info -> new Primitive.Cholesky(factors, info), ItemStatus.NOT_POSITIVE_DEFINITE);
        // Only an indefinite matrix can overflow, and not every routine notices the NaN that follows.
        View overflowed = call.plan()
                .reduceLast(Reducer.MAX, factors.view().diagonal(0).isFinite().not(), 1, DType.BOOL);
        statuses = statuses.failing(overflowed.dropLast(1), ItemStatus.NOT_POSITIVE_DEFINITE);
        Expression factor = upper
                ? Triangles.upper(factors.view().transposed()).overTwoTo(lifts.transposed())
                : Triangles.lower(factors.view()).overTwoTo(lifts);
        return List.of(statuses.blank(factor, 2), statuses.numbers());
    }

    /** The power of two for each row and its column that keeps a tiny diagonal entry's updates from being subnormal. */
    private static View liftsOf(PlanBuilder plan, View diagonal, DType dtype) {
        boolean single = Exponents.isSingle(dtype);
        Expression exponents = diagonal.real().exponent();
        return plan.view(exponents.number(single ? 40 : 300).where(exponents.below(single ? -90 : -900), 0));
    }

    private static List<Expression> qr(Call call) {
        View a = call.input("a", 2);
        long inner = call.get(MODE) == Mode.COMPLETE ? a.length(-2) : Math.min(a.length(-2), a.length(-1));
        DirectCall direct = direct(call, Primitive.Direct.Task.QR, a);
        if (direct.isOffered()) {
            View basis = direct.matrices(a.length(-2), inner);
            View triangle = direct.matrices(inner, a.length(-1));
            return List.of(basis, triangle, direct.run(basis, triangle));
        }
        Scaled scaled = Scaled.byColumns(call.plan(), a, ResultTypes.working(a.dtype()));
        Statuses statuses = scaled.statuses();
        Matrices work = scaled.matrices();
        Matrices q = statuses.allocate(work.dtype(), work.rows(), inner);
        if (a.isEmpty()) {
            call.plan().assign(q.view(), Expression.identity(q.dtype(), q.rows(), inner));
        }
        call.plan().add(new Primitive.Qr(work, q), a);
        Expression r = Triangles.upper(scaled.restore(work.view().slice(-2, 0, inner)));
        return List.of(statuses.blank(scaled.rounded(q.view()), 2), statuses.blank(r, 2), statuses.numbers());
    }
}
