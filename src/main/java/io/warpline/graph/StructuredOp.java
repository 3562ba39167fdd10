package io.warpline.graph;

import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/** The ops on matrices that are mostly zero. Their inputs are lines, and last a batch of dense matrices. The batch axes broadcast. */
public sealed interface StructuredOp extends Op {
    /** Of offsets, first rows, indices, data and x, none of which is empty. See {@link Primitive.SparseProduct}. */
    record SparseProduct() implements StructuredOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node x = inputs.getLast();
            return List.of(new TensorType(
                    x.dtype(), batchOf(inputs).append(inputs.getFirst().length(0) - 1, x.length(-1))));
        }
    }

    /** Of three diagonals and right-hand sides. It gives solutions and statuses. See {@link Primitive.TridiagonalSolve}. */
    record TridiagonalSolve() implements StructuredOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node sides = inputs.getLast();
            Shape batch = batchOf(inputs);
            return List.of(
                    new TensorType(sides.dtype(), batch.append(sides.length(-2), sides.length(-1))),
                    new TensorType(ItemStatus.DTYPE, batch));
        }
    }

    private static Shape batchOf(List<Node> inputs) {
        Shape batch = inputs.getLast().batchShape();
        for (Node lines : inputs.subList(0, inputs.size() - 1)) {
            batch = batch.broadcast(lines.shape().dropLast(1)).orElseThrow();
        }
        return batch;
    }
}
