package io.warpline.graph;

import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/**
 * A whole solve or factorisation of a batch, which also screens, scales and blanks its items. Its results are the outputs of {@link
 * Primitive.Direct}, and then the statuses. A back end takes it as that primitive, or has it expanded to library calls.
 */
public sealed interface Decomposition extends Op {
    Primitive.Direct.Task task();

    /** From a and b, of one dtype and with batch axes that broadcast. */
    record Solve() implements Decomposition {
        @Override
        public Primitive.Direct.Task task() {
            return Primitive.Direct.Task.SOLVE;
        }

        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node b = inputs.getLast();
            Shape batch =
                    inputs.getFirst().batchShape().broadcast(b.batchShape()).orElseThrow();
            return List.of(
                    new TensorType(b.dtype(), batch.append(b.length(-2), b.length(-1))),
                    new TensorType(ItemStatus.DTYPE, batch));
        }
    }

    /** The determinant, or its sign and the logarithm of its size. Its statuses mean nothing. */
    record Determinant(boolean asLogarithm) implements Decomposition {
        @Override
        public Primitive.Direct.Task task() {
            return Primitive.Direct.Task.DETERMINANT;
        }

        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(
                    a.perMatrix(a.dtype()),
                    asLogarithm ? a.perMatrix(a.dtype().realPart()) : a.perMatrix(a.dtype(), 1, 0),
                    a.perMatrix(ItemStatus.DTYPE));
        }
    }

    /** The lower factor, from the lower triangle. */
    record Cholesky() implements Decomposition {
        @Override
        public Primitive.Direct.Task task() {
            return Primitive.Direct.Task.CHOLESKY;
        }

        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(a.type(), a.perMatrix(ItemStatus.DTYPE));
        }
    }

    /** Eigenvalues and eigenvectors of Hermitian matrices. */
    record Eigh(boolean fromUpper, boolean withVectors) implements Decomposition {
        @Override
        public Primitive.Direct.Task task() {
            return fromUpper ? Primitive.Direct.Task.EIGH_UPPER : Primitive.Direct.Task.EIGH_LOWER;
        }

        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            long order = a.length(-1);
            return List.of(
                    a.perMatrix(a.dtype().realPart(), order),
                    a.perMatrix(a.dtype(), order, withVectors ? order : 0),
                    a.perMatrix(ItemStatus.DTYPE));
        }
    }

    /** Q has {@code basis} columns. */
    record Qr(long basis) implements Decomposition {
        @Override
        public Primitive.Direct.Task task() {
            return Primitive.Direct.Task.QR;
        }

        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            return List.of(
                    a.perMatrix(a.dtype(), a.length(-2), basis),
                    a.perMatrix(a.dtype(), basis, a.length(-1)),
                    a.perMatrix(ItemStatus.DTYPE));
        }
    }

    /** Of matrices that are not wide. U has {@code basis} columns, and if that is none, so has Vh. */
    record Svd(long basis) implements Decomposition {
        @Override
        public Primitive.Direct.Task task() {
            return Primitive.Direct.Task.SVD;
        }

        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            long order = a.length(-1);
            return List.of(
                    a.perMatrix(a.dtype(), a.length(-2), basis),
                    a.perMatrix(a.dtype().realPart(), order),
                    a.perMatrix(a.dtype(), order, basis == 0 ? 0 : order),
                    a.perMatrix(ItemStatus.DTYPE));
        }
    }
}
