package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/** Operations that solve square systems. */
final class Solvers {
    /** A direct solve factorises a matrix again wherever the batch repeats it, which for a small one is still quicker. */
    private static final int MAX_REPEATED_ORDER = 32;

    private static final Param<Boolean> LOWER =
            Param.flag("lower", false, "Whether to read the lower triangle, in place of the upper.");
    private static final Param<Boolean> UNIT_DIAGONAL =
            Param.flag("unit_diagonal", false, "Whether to take the diagonal as ones, without reading it.");

    static final List<Operation> OPERATIONS = List.of(
            Operation.named("solve", "Solves a x = b for each square matrix in a, by LU with partial pivoting.")
                    .inputs("a", "b")
                    .params(Systems.RHS, Operation.ON_ERROR)
                    .lowering(call -> solve(call.square("a"), Systems.of(call, "a"))),
            Operation.named("solve_triangular", "Solves a x = b for each triangular matrix in a.")
                    .inputs("a", "b")
                    .params(LOWER, UNIT_DIAGONAL, Systems.RHS, Operation.ON_ERROR)
                    .lowering(Solvers::triangular),
            Operation.named("lu_solve", "Solves a x = b from the outputs of lu_factor.")
                    .inputs("lu", "piv", "b")
                    .indices("piv")
                    .params(Systems.RHS, Operation.ON_ERROR)
                    .lowering(Solvers::fromFactors),
            Operation.named("inv", "The inverse of each square matrix.")
                    .inputs("a")
                    .batched(2)
                    .params(Operation.ON_ERROR)
                    .lowering(call -> invert(call.plan(), call.square("a"))));

    private Solvers() {}

    /** The inverses, and their statuses. */
    static List<Expression> invert(PlanBuilder plan, View a) {
        DType dtype = ResultTypes.working(a.dtype());
        View identity = plan.view(Expression.identity(dtype, a.length(-1), a.length(-1)));
        return solve(a, new Systems(plan, identity, false, a.batch().shape(), dtype));
    }

    private static List<Expression> solve(View a, Systems systems) {
        PlanBuilder plan = systems.plan();
        if (!isDirect(a, systems)) {
            Lu lu = Lu.of(Equilibration.of(plan, a, systems.dtype(), Purpose.ELIMINATION));
            return systems.solve(
                    lu.equilibration(),
                    lu.statuses(),
                    sides -> new Primitive.LuSolve(lu.factors(), lu.pivots().value(), sides));
        }
        View matrices = plan.rowMajor(a.as(systems.dtype())).broadcastBatch(systems.batch());
        View sides = plan.rowMajor(systems.sides().as(systems.dtype())).broadcastBatch(systems.batch());
        View solutions = plan.allocate(systems.dtype(), sides.shape());
        View statuses = plan.allocate(ItemStatus.DTYPE, systems.batch());
        plan.add(
                new Primitive.Direct(
                        Primitive.Direct.Task.SOLVE, List.of(matrices, sides), List.of(solutions), statuses.value()),
                statuses);
        return List.of(systems.shaped(solutions), statuses);
    }

    private static boolean isDirect(View a, Systems systems) {
        boolean repeats = a.batch().shape().elementCount() < systems.batch().elementCount();
        return !a.isEmpty()
                && (!repeats || a.length(-1) <= MAX_REPEATED_ORDER)
                && systems.plan()
                        .capabilities()
                        .offer()
                        .includes(
                                Primitive.Direct.Task.SOLVE,
                                systems.dtype(),
                                a.length(-1),
                                systems.sides().length(-1));
    }

    private static List<Expression> triangular(Call call) {
        View a = call.square("a");
        Systems systems = Systems.of(call, "a");
        boolean lower = call.get(LOWER);
        Expression triangle = lower ? Triangles.lower(a) : Triangles.upper(a);
        Equilibration scaled = Equilibration.of(
                call.plan(),
                call.get(UNIT_DIAGONAL) ? Triangles.withUnitDiagonal(triangle) : triangle,
                systems.dtype(),
                Purpose.SUBSTITUTION);
        return systems.solve(
                scaled, scaled.statuses(), sides -> new Primitive.TriangularSolve(scaled.matrices(), lower, sides));
    }

    private static List<Expression> fromFactors(Call call) {
        View lu = call.square("lu");
        Expression given = call.indices("piv");
        if (!given.shape().equals(lu.shape().dropLast(1))) {
            throw Problem.invalid(
                    "The input 'piv' must have shape %s to match 'lu', but has shape %s.",
                    lu.shape().dropLast(1), given.shape());
        }
        Systems systems = Systems.of(call, "lu");
        long order = lu.length(-1);
        call.plan()
                .refuseIf(
                        given.below(0).or(given.above(order - 1.0)),
                        "The input 'piv' must hold row numbers from 0 to %d.",
                        order - 1);
        View pivots = call.plan().copyOf(Lu.inRange(given.plus(1), order).as(DType.INT32));
        Equilibration scaled = Equilibration.of(call.plan(), lu, systems.dtype(), Purpose.PACKED_SUBSTITUTION);
        return systems.solve(
                scaled, scaled.statuses(), sides -> new Primitive.LuSolve(scaled.matrices(), pivots.value(), sides));
    }
}
