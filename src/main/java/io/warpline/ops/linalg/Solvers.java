package io.warpline.ops.linalg;

import io.warpline.expand.Equilibration;
import io.warpline.expand.Triangles;
import io.warpline.graph.Decomposition;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/** Operations that solve square systems. */
public final class Solvers {
    private static final Param<Boolean> LOWER =
            Param.flag("lower", false, "Whether to read the lower triangle, in place of the upper.");
    private static final Param<Boolean> IS_LOWER_FACTOR =
            Param.flag("lower", true, "Whether c is the lower factor, or the upper. Only that triangle is read.");
    private static final Param<Boolean> UNIT_DIAGONAL =
            Param.flag("unit_diagonal", false, "Whether to take the diagonal as ones, without reading it.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("solve", "Solves a x = b for each square matrix in a, by LU with partial pivoting.")
                    .example("", "3 5 5, 3 5 2")
                    .inputs("a", "b")
                    .params(Systems.RHS, Operation.ON_ERROR)
                    .lowering(call -> solve(call.square("a"), Systems.of(call, "a"))),
            Operation.named("solve_triangular", "Solves a x = b for each triangular matrix in a.")
                    .example("lower=true", "3 3, 3")
                    .inputs("a", "b")
                    .params(LOWER, UNIT_DIAGONAL, Systems.RHS, Operation.ON_ERROR)
                    .lowering(Solvers::triangular),
            Operation.named("lu_solve", "Solves a x = b from the outputs of lu_factor.")
                    .example("", "3 6 6, 3 6, 6")
                    .inputs("lu", "piv", "b")
                    .indices("piv")
                    .params(Systems.RHS, Operation.ON_ERROR)
                    .lowering(Solvers::fromFactors),
            Operation.named("cho_solve", "Solves a x = b from the output of cholesky.")
                    .example("", "3 4 4, 4 2")
                    .inputs("c", "b")
                    .params(IS_LOWER_FACTOR, Systems.RHS, Operation.ON_ERROR)
                    .lowering(Solvers::fromCholesky),
            Operation.named("inv", "The inverse of each square matrix.")
                    .example("", "3 3 3")
                    .inputs("a")
                    .params(Operation.ON_ERROR)
                    .lowering(call -> invert(call.square("a"))));

    private Solvers() {}

    /** The inverses, and their statuses. */
    public static List<Node> invert(Node a) {
        Node working = Sizes.toFactorise(a);
        return working.then(new Decomposition.Solve(), a.graph().identity(working.dtype(), a.length(-1), a.length(-1)))
                .results();
    }

    private static List<Node> solve(Node a, Systems systems) {
        Node all = Sizes.toFactorise(a.as(systems.dtype())).then(new Decomposition.Solve(), systems.sides());
        return List.of(systems.shaped(all.result(0)), all.result(1));
    }

    private static List<Node> triangular(Call call) {
        Node a = call.square("a");
        Systems systems = Systems.of(call, "a");
        boolean lower = call.get(LOWER);
        Node triangle = lower ? Triangles.lower(a) : Triangles.upper(a);
        Node read = call.get(UNIT_DIAGONAL) ? Triangles.withUnitDiagonal(triangle) : triangle;
        return substitute(read, lower, systems);
    }

    /** Solves L y = b, and then L^H x = y. */
    private static List<Node> fromCholesky(Call call) {
        Node c = call.square("c");
        Systems systems = Systems.of(call, "c");
        Node lower =
                Triangles.lower(call.get(IS_LOWER_FACTOR) ? c : c.transposed().conjugate());
        Node halfway = substitute(lower, true, systems).getFirst();
        return substitute(lower.transposed().conjugate(), false, systems.withSides(halfway));
    }

    private static List<Node> substitute(Node triangles, boolean lower, Systems systems) {
        Equilibration scaled = Equilibration.of(Sizes.toFactorise(triangles.as(systems.dtype())), Purpose.SUBSTITUTION);
        return systems.substitute(
                scaled, new LibraryOp.TriangularSolve(lower), scaled.matrices().transposed());
    }

    private static List<Node> fromFactors(Call call) {
        Node lu = call.square("lu");
        Node given = call.indices("piv");
        if (!given.shape().equals(lu.shape().dropLast(1))) {
            throw Problem.invalid(
                    "The input 'piv' must have shape %s to match 'lu', but has shape %s.",
                    lu.shape().dropLast(1), given.shape());
        }
        Systems systems = Systems.of(call, "lu");
        long order = lu.length(-1);
        call.refuseIf(
                given.lessThan(0).or(given.greaterThan(order - 1.0)),
                "The input 'piv' must hold row numbers from 0 to %d.",
                order - 1);
        // The check fails the job only after it has run, and the vendors' routines follow pivots unchecked.
        Node pivots = given.plus(1).clamped(1, (double) order).as(DType.INT32);
        Equilibration scaled = Equilibration.of(Sizes.toFactorise(lu.as(systems.dtype())), Purpose.PACKED_SUBSTITUTION);
        return systems.substitute(
                scaled, new LibraryOp.LuSolve(), scaled.matrices().transposed(), pivots);
    }
}
