package io.warpline.graph;

import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.List;

/** The ops that put elements in order, or find or give them a place. {@link Ordering} builds them, and no input of theirs is empty. */
public sealed interface OrderOp extends Op {
    /** Its results are the elements, their positions, or both in that order. See {@link Primitive.Sort}. */
    record Sort(boolean descending, boolean givesElements, boolean givesPositions) implements OrderOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node x = inputs.getFirst();
            List<TensorType> both = List.of(x.type(), new TensorType(DType.INT64, x.shape()));
            return both.subList(givesElements ? 0 : 1, givesPositions ? 2 : 1);
        }
    }

    /** Of a table and values. See {@link Primitive.Search}. */
    record Search(Primitive.Search.Answer answer) implements OrderOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(
                    answer == Primitive.Search.Answer.PRESENCE ? DType.BOOL : DType.INT64,
                    inputs.getLast().shape()));
        }
    }

    /** Of a base, indices and updates. See {@link Ordering#scatter}. */
    record Scatter(int axis, boolean areDistinct) implements OrderOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /** The positions, and their counts. See {@link Primitive.Compact}. */
    record Compact(long size) implements OrderOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node mask = inputs.getFirst();
            return List.of(
                    new TensorType(DType.INT64, mask.shape().with(-1, size)),
                    new TensorType(DType.INT64, mask.shape().dropLast(1)));
        }
    }
}
