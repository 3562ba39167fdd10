package io.warpline.graph;

import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.List;

/**
 * A routine of LAPACK's kind, as the {@link Primitive} of the same name describes it. The libraries take column-major matrices, so every
 * matrix among the inputs and results is the transpose of the one that is meant. The first result takes the last input's memory, and
 * the others follow the primitive's order. If that input is empty, they are zeros.
 */
public sealed interface LibraryOp extends Op {
    /** Its right-hand sides have the batch axes of the matrices, and then any number of axes that list each matrix's vectors. */
    sealed interface Substitution extends LibraryOp {
        @Override
        default List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getLast().type());
        }
    }

    /** From factors, pivots and sides. */
    record LuSolve() implements Substitution {}

    /** From triangles and sides. */
    record TriangularSolve(boolean lower) implements Substitution {}

    /** The matrices, the shifts of their rows and of their columns, and the statuses. */
    record Equilibrate(Primitive.Equilibrate.Purpose purpose) implements LibraryOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(
                    a.type(),
                    a.perMatrix(DType.INT16, a.length(-1)),
                    a.perMatrix(DType.INT16, a.length(-2)),
                    a.perMatrix(ItemStatus.DTYPE));
        }
    }

    /** The factors, the pivots and the info. */
    record LuFactor() implements LibraryOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(
                    a.type(), a.perMatrix(DType.INT32, Math.min(a.length(-2), a.length(-1))), a.perMatrix(DType.INT32));
        }
    }

    /** The factors and the info. */
    record Cholesky() implements LibraryOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(a.type(), a.perMatrix(DType.INT32));
        }
    }

    /** R, and {@code basis} columns of Q. */
    record Qr(long basis) implements LibraryOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(a.type(), a.perMatrix(a.dtype(), basis, a.length(-1)));
        }
    }

    /** The vectors, the values and the info. */
    record Eigh(boolean withVectors) implements LibraryOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(a.type(), a.perMatrix(a.dtype().realPart(), a.length(-1)), a.perMatrix(DType.INT32));
        }
    }

    /** Scratch, the values, the vectors and the info. */
    record Eig(boolean withVectors) implements LibraryOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            long order = a.length(-1);
            return List.of(
                    a.type(),
                    a.perMatrix(a.dtype().promote(DType.COMPLEX64), order),
                    a.perMatrix(a.dtype(), withVectors ? order : 0, order),
                    a.perMatrix(DType.INT32));
        }
    }

    /** Scratch, the values, {@code basis} columns of U, Vh and the info. */
    record Svd(long basis) implements LibraryOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            long order = a.length(-2);
            return List.of(
                    a.type(),
                    a.perMatrix(a.dtype().realPart(), order),
                    a.perMatrix(a.dtype(), basis, a.length(-1)),
                    a.perMatrix(a.dtype(), basis == 0 ? 0 : order, order),
                    a.perMatrix(DType.INT32));
        }
    }
}
