package io.warpline.graph;

import io.warpline.plan.Operator;
import io.warpline.plan.Term;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/** The ops that bring, move and combine elements. */
public sealed interface ArrayOp extends Op {
    /** One whose nodes take no kernel of their own. */
    sealed interface Fusible extends ArrayOp {
        @Override
        default boolean isFusible() {
            return true;
        }
    }

    /** A tensor of the job, in row-major order. Merged jobs share one that is stored. */
    record Input(int position, DType dtype, Shape shape, boolean isStored) implements ArrayOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(dtype, shape));
        }
    }

    /** One of the numbers that the job wrote in its steps, from the table that is its input. See {@link Term.Argument}. */
    record Argument(int index, DType dtype) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(dtype, Shape.of()));
        }
    }

    /** A scalar that is the same in every job of the plan. */
    record Constant(DType dtype, double value) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(dtype, Shape.of()));
        }
    }

    /** The int64 numbers from 0 up. */
    record Iota(long length) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(DType.INT64, Shape.of(length)));
        }
    }

    /** An operator of inputs that broadcast, rounded to the dtype. */
    record Apply(Operator operator, DType dtype) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Shape shape = inputs.getFirst().shape();
            for (Node input : inputs) {
                shape = shape.broadcast(input.shape()).orElseThrow();
            }
            return List.of(new TensorType(dtype, shape));
        }
    }

    /** A slice, a permutation, a diagonal, a broadcast or windows of its input, or several of them in one. */
    record Reindex(IndexMap map) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(inputs.getFirst().dtype(), map.shape()));
        }
    }

    /** The same elements in row-major order. */
    record Reshape(Shape shape) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(inputs.getFirst().dtype(), shape));
        }
    }

    /** The first input's elements at the second's int64 indices along an axis, or 0 out of range. The other axes broadcast. */
    record Lookup(int axis) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(
                    inputs.getFirst().dtype(),
                    inputs.getFirst()
                            .shape()
                            .with(axis, 1)
                            .broadcast(inputs.getLast().shape())
                            .orElseThrow()));
        }
    }

    /** Its input's elements, moved up along an axis and round its end. Only a fused kernel has one, in the place of a lookup. */
    record Rotation(int axis, long shift) implements Fusible {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /** Inputs of one dtype, end to end. */
    record Concat(int axis) implements ArrayOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            long length = inputs.stream().mapToLong(input -> input.length(axis)).sum();
            return List.of(new TensorType(
                    inputs.getFirst().dtype(), inputs.getFirst().shape().with(axis, length)));
        }
    }

    /**
     * Its first input, which is not empty, extended or cut to a shape. It begins so far along each axis. The second input is the constant.
     * No back end sees one.
     */
    record Pad(Mode mode, List<Long> before, Shape shape) implements ArrayOp {
        public enum Mode {
            CONSTANT,
            EDGE,
            REFLECT,
            SYMMETRIC,
            WRAP
        }

        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(new TensorType(inputs.getFirst().dtype(), shape));
        }
    }

    /** Its input, written to memory. This is where a fused kernel ends. */
    record Store() implements ArrayOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /**
     * The same, but past so many positions of an axis, which the second input gives as an int64 scalar, the memory may hold anything. Any
     * earlier axes have length 1.
     */
    record Prefix(int axis) implements ArrayOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /** One result of a node that has several. */
    record Result(int index) implements ArrayOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node whole = inputs.getFirst();
            return List.of(whole.op().types(whole.inputs()).get(index));
        }
    }

    /** Stands for a node with several results while that is rewritten. Its results are its inputs, so no graph holds one. */
    record Tuple() implements ArrayOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return inputs.stream().map(Node::type).toList();
        }
    }
}
