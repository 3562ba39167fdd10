package io.warpline.testing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Makes tensors, and reads them as plainly as possible. */
public final class Tensors {
    /** A complex number in double precision, for reference results. */
    public record Z(double re, double im) {
        public static final Z ZERO = new Z(0, 0);

        public Z plus(Z other) {
            return new Z(re + other.re, im + other.im);
        }

        public Z times(Z other) {
            return new Z(re * other.re - im * other.im, re * other.im + im * other.re);
        }

        public double distance(Z other) {
            return Math.hypot(re - other.re, im - other.im);
        }

        public double abs() {
            return distance(ZERO);
        }
    }

    private Tensors() {}

    /** Reads {@code "2 3"}; an empty text is a scalar's shape. */
    public static Shape shape(String lengths) {
        return Shape.of(Pattern.compile("\\d+")
                .matcher(lengths)
                .results()
                .mapToLong(length -> Long.parseLong(length.group()))
                .toArray());
    }

    public static Tensor zeros(DType dtype, Shape shape) {
        TensorType type = new TensorType(dtype, shape);
        return new Tensor(type, MemorySegment.ofArray(new byte[(int) type.sizeBytes()]));
    }

    public static Tensor of(DType dtype, String shape, double... values) {
        Tensor tensor = zeros(dtype, shape(shape));
        for (int index = 0; index < values.length; index++) {
            Elements.put(tensor.data(), dtype, index, values[index], 0);
        }
        return tensor;
    }

    /** Normal numbers, or small whole ones that every integer dtype holds. */
    public static Tensor random(Random random, DType dtype, Shape shape) {
        Tensor tensor = zeros(dtype, shape);
        int least = dtype.kind() == DType.Kind.SIGNED ? -9 : 0;
        for (long index = 0; index < shape.elementCount(); index++) {
            double real =
                    dtype.isInexact() ? random.nextGaussian() : random.nextInt(least, dtype == DType.BOOL ? 2 : 10);
            Elements.put(tensor.data(), dtype, index, real, dtype.isComplex() ? random.nextGaussian() : 0);
        }
        return tensor;
    }

    /** The same memory, read in Fortran order. */
    public static Tensor columnMajor(Tensor tensor) {
        return new Tensor(new TensorType(tensor.type().dtype(), tensor.type().shape(), true), tensor.data());
    }

    /** An element. The index may be longer than the rank, and broadcasts as in NumPy. */
    public static Z at(Tensor tensor, long... index) {
        Shape shape = tensor.type().shape();
        long flat = 0;
        for (int step = 0; step < shape.rank(); step++) {
            int axis = tensor.type().columnMajor() ? shape.rank() - 1 - step : step;
            flat = flat * shape.length(axis)
                    + (shape.length(axis) == 1 ? 0 : index[index.length - shape.rank() + axis]);
        }
        DType dtype = tensor.type().dtype();
        return new Z(Elements.real(tensor.data(), dtype, flat), Elements.imaginary(tensor.data(), dtype, flat));
    }

    /** Visits every index in row-major order. */
    public static void forEachIndex(Shape shape, Consumer<long[]> action) {
        for (long flat = 0; flat < shape.elementCount(); flat++) {
            long[] index = new long[shape.rank()];
            long rest = flat;
            for (int axis = shape.rank() - 1; axis >= 0; axis--) {
                index[axis] = rest % shape.length(axis);
                rest /= shape.length(axis);
            }
            action.accept(index);
        }
    }

    /** A copy of an index with one axis changed; a negative axis counts from the end. */
    public static long[] with(long[] index, int axis, long value) {
        long[] changed = index.clone();
        changed[Math.floorMod(axis, index.length)] = value;
        return changed;
    }

    public static double[] reals(Tensor tensor) {
        return LongStream.range(0, tensor.type().shape().elementCount())
                .mapToDouble(index -> Elements.real(tensor.data(), tensor.type().dtype(), index))
                .toArray();
    }

    public static byte[] bytes(Tensor tensor) {
        return tensor.data().toArray(JAVA_BYTE);
    }

    public static double epsilon(DType dtype) {
        return switch (dtype.realPart()) {
            case FLOAT16 -> 0x1p-10;
            case FLOAT32 -> 0x1p-23;
            case FLOAT64 -> 0x1p-52;
            default -> 0;
        };
    }

    /** Reads {@code "axis=0 keepdims=true"}. */
    public static Map<String, String> arguments(String text) {
        return Pattern.compile("(\\w+)=(\\S*)")
                .matcher(text)
                .results()
                .collect(Collectors.toMap(pair -> Names.lower(pair.group(1)), pair -> pair.group(2)));
    }
}
