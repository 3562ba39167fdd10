package io.warpline.ops.linalg;

import io.warpline.expand.Equilibration;
import io.warpline.expand.Statuses;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;

/**
 * The right-hand sides of a batch of linear systems.
 *
 * @param sides as matrices of the dtype, also if they came as {@code vectors}
 * @param batch what the batch axes of the matrices and the sides broadcast to
 */
record Systems(Node sides, boolean vectors, Shape batch, DType dtype) {
    enum Rhs {
        AUTO,
        VECTOR,
        MATRIX;

        boolean meansVectors(Node sides) {
            return this == VECTOR || (this == AUTO && sides.rank() == 1);
        }
    }

    static final Param<Rhs> RHS = Param.choice(
            "rhs", Rhs.AUTO, "Whether b holds vectors or matrices. With auto, b is a vector only at rank 1.");

    /** The input {@code b}, checked against the input of that name. */
    static Systems of(Call call, String matrices) {
        Node a = call.input(matrices, 2);
        return of(call, matrices, a.shape().dropLast(1), a.dtype());
    }

    /** The same for matrices that are given in another form. {@code rows} has their batch axes, and then their number of rows. */
    static Systems of(Call call, String matrices, Shape rows, DType ofMatrices) {
        Node b = call.input("b", 1);
        Rhs rhs = call.get(RHS);
        if (rhs == Rhs.AUTO && b.rank() > 1 && b.shape().equals(rows)) {
            throw Problem.invalid(
                    "The input 'b', of shape %s, could be one vector for each matrix in '%s', or matrices. Pass rhs=vector or rhs=matrix.",
                    b.shape(), matrices);
        }
        boolean vectors = rhs.meansVectors(b);
        Node sides = vectors ? b.expand(-1) : call.input("b", 2);
        if (sides.length(-2) != rows.length(-1)) {
            throw Problem.invalid(
                    "The input 'b', of shape %s, must have %d rows to match '%s', of shape %s.",
                    b.shape(), rows.length(-1), matrices, call.input(matrices).shape());
        }
        Shape batch = Checks.batchOf(matrices, rows.dropLast(1), "b", sides.batchShape());
        DType dtype = ResultTypes.working(ofMatrices).promote(ResultTypes.working(b.dtype()));
        return new Systems(sides.as(dtype), vectors, batch, dtype);
    }

    /** The same systems, with other sides of the same kind. */
    Systems withSides(Node others) {
        return new Systems(vectors ? others.expand(-1) : others, vectors, batch, dtype);
    }

    /** Solutions as vectors, if the sides came that way. */
    Node shaped(Node solutions) {
        return vectors ? solutions.dropLast(1) : solutions;
    }

    /** The solutions and their statuses, from matrices that need no more factorising. */
    List<Node> substitute(Equilibration scaled, LibraryOp.Substitution substitution, Node... factors) {
        Statuses statuses = scaled.statuses();
        return List.of(
                shaped(statuses.blank(scaled.solve(sides, substitution, factors), 2)),
                statuses.broadcastTo(batch).numbers());
    }
}
