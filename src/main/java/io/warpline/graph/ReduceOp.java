package io.warpline.graph;

import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/** The ops that fold, count or rank elements. */
public sealed interface ReduceOp extends Op {
    /** One that folds some axes, which stay in its result with length 1. */
    sealed interface OverAxes extends ReduceOp {
        List<Integer> axes();
    }

    /** One that takes several reductions, and works in double precision. It stays one node until the job has been split. */
    sealed interface Statistic extends OverAxes {}

    /** Its input is not empty. */
    record Reduce(Reducer reducer, List<Integer> axes, DType dtype) implements OverAxes {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(dtype, inputs.getFirst().shape().collapse(axes)));
        }
    }

    /** The squared distances from the mean over {@code freedom}, or the root of that. */
    record Variance(List<Integer> axes, double freedom, boolean root) implements Statistic {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(
                    new TensorType(DType.FLOAT64, inputs.getFirst().shape().collapse(axes)));
        }
    }

    /** NumPy's vector norm of that order. */
    record Norm(List<Integer> axes, double order) implements Statistic {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(
                    new TensorType(DType.FLOAT64, inputs.getFirst().shape().collapse(axes)));
        }
    }

    /** The logarithm of the sum of the exponentials. */
    record LogSumExp(List<Integer> axes) implements Statistic {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(
                    inputs.getFirst().dtype().promote(DType.FLOAT64),
                    inputs.getFirst().shape().collapse(axes)));
        }
    }

    /** Whether any element is true. Only a check reads it, so each part of a job can have its own. */
    record Violation() implements ReduceOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(DType.BOOL, Shape.of()));
        }
    }

    /** Running sums or products. */
    record Scan(Reducer reducer, int axis, DType dtype) implements ReduceOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(dtype, inputs.getFirst().shape()));
        }
    }

    /** The first input's sums between each two neighbours of the second, which are int64 offsets. An order and then a base may follow, as in {@link Primitive.SegmentSum}. */
    record SegmentSum(int axis, DType dtype) implements ReduceOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(
                    dtype, inputs.getFirst().shape().with(axis, inputs.get(1).length(0) - 1)));
        }
    }

    /** How many of the first input's elements lie in each bin. The second has the edges. */
    record Histogram() implements ReduceOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(DType.INT64, Shape.of(inputs.getLast().length(0) - 1)));
        }
    }

    /** Of a list of keys and one of weights. See {@link Primitive.BinSums}. */
    record BinSums(long parts, long bins) implements ReduceOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(DType.FLOAT64, Shape.of(parts, bins)));
        }
    }

    /** See {@link Primitive.TopK}. */
    record TopK(int k, boolean largest) implements ReduceOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(DType.INT64, inputs.getFirst().shape().with(-1, k)));
        }
    }
}
