package io.warpline.graph;

import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/** Transforms and filters. A back end's rewrites turn the first three into those that have a primitive. */
public sealed interface SignalOp extends Op {
    /** Which side of a Fourier transform is real. The other then has the bins up to the middle. */
    enum Sides {
        COMPLEX,
        FROM_REAL,
        TO_REAL;

        List<TensorType> types(Node rows, int axis, long length) {
            DType dtype =
                    this == TO_REAL ? rows.dtype().realPart() : rows.dtype().promote(DType.COMPLEX64);
            return List.of(new TensorType(dtype, rows.shape().with(axis, this == FROM_REAL ? length / 2 + 1 : length)));
        }
    }

    /**
     * A cosine transform along one axis. The entry of its matrix for frequency k and sample n is the weight of k times cos(pi k (2 n
     * + 1) / (2 length)).
     */
    record Basis(int axis, long length, boolean toFrequencies, double firstWeight, double weight) {}

    /** The Fourier transform of rows of any length, times {@code scale}. Bins that must be real have their imaginary part ignored. */
    record Dft(Sides sides, long length, boolean inverse, double scale) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return sides.types(inputs.getFirst(), -1, length);
        }
    }

    /** Cosine transforms of real numbers, one after another. */
    record Dct(List<Basis> bases) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /** The full convolution of two inputs of one dtype and rank. The other axes broadcast. */
    record Convolve(List<Integer> axes) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node a = inputs.getFirst();
            Node b = inputs.getLast();
            Shape shape =
                    a.shape().collapse(axes).broadcast(b.shape().collapse(axes)).orElseThrow();
            for (int axis : axes) {
                shape = shape.with(axis, a.length(axis) + b.length(axis) - 1);
            }
            return List.of(new TensorType(a.dtype(), shape));
        }
    }

    /** See {@link Primitive.Fft}. */
    record Fft(Sides sides, long length, boolean inverse) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return sides.types(inputs.getFirst(), -1, length);
        }
    }

    /** A {@link Dft} along any axis, for a {@link Fusion}. A real one has an even length. */
    record Transform(Sides sides, long length, boolean inverse, double scale, int axis) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return sides.types(inputs.getFirst(), axis, length);
        }
    }

    /** See {@link Primitive.BlockDct}. */
    record BlockDct(List<Double> basis) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /** Of sections, lines and their states. It gives the filtered lines and their last states. See {@link Primitive.Recursion}. */
    record Recursion(DType dtype) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(
                    new TensorType(dtype, inputs.get(1).shape()),
                    inputs.getLast().type());
        }
    }

    /** Of lines and their taps, whose other axes broadcast. See {@link Primitive.Polyphase}. */
    record Polyphase(long up, long down, long first, long count) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            Node x = inputs.getFirst();
            Shape lines = x.shape()
                    .dropLast(1)
                    .broadcast(inputs.getLast().shape().dropLast(1))
                    .orElseThrow();
            return List.of(new TensorType(x.dtype(), lines.append(count)));
        }
    }

    /** See {@link Primitive.Median}. */
    record Median(int size) implements SignalOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }
}
