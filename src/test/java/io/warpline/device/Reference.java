package io.warpline.device;

import static io.warpline.testing.Tensors.at;
import static io.warpline.testing.Tensors.epsilon;
import static io.warpline.testing.Tensors.forEachIndex;
import static io.warpline.testing.Tensors.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors.Z;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Checks results against the definitions, in double precision. Each bound is a few roundings of the terms' size. */
public final class Reference {
    private Reference() {}

    /** The normwise backward error of every equation is small. */
    static void assertSolves(Tensor a, Tensor x, Tensor b) {
        long order = a.type().shape().length(-1);
        forEachIndex(x.type().shape(), index -> {
            Z sum = Z.ZERO;
            double rowNorm = 0;
            double largest = 0;
            for (long k = 0; k < order; k++) {
                Z coefficient = at(a, with(index, -1, k));
                Z unknown = at(x, with(index, -2, k));
                sum = sum.plus(coefficient.times(unknown));
                rowNorm += coefficient.abs();
                largest = Math.max(largest, unknown.abs());
            }
            assertNear(sum, at(b, index), 30 * epsilon(x.type().dtype()) * rowNorm * largest, index);
        });
    }

    static void assertProduct(Tensor a, Tensor b, Tensor product) {
        DType dtype = product.type().dtype();
        forEachIndex(product.type().shape(), index -> {
            Z sum = Z.ZERO;
            double size = 0;
            for (long k = 0; k < a.type().shape().length(-1); k++) {
                Z term = at(a, with(index, -1, k)).times(at(b, with(index, -2, k)));
                sum = sum.plus(term);
                size += term.abs();
            }
            Z wanted = dtype == DType.BOOL ? new Z(Math.signum(sum.re()), 0) : sum;
            assertNear(
                    at(product, index),
                    wanted,
                    (dtype == DType.FLOAT16 ? 1 : 8) * epsilon(dtype) * size + (dtype == DType.FLOAT16 ? 0x1p-24 : 0),
                    index);
        });
    }

    static void assertTransform(Tensor x, int axis, double scale, Tensor bins) {
        long length = bins.type().shape().length(axis);
        forEachIndex(bins.type().shape(), index -> {
            Z sum = Z.ZERO;
            double size = 0;
            for (long k = 0; k < Math.min(length, x.type().shape().length(axis)); k++) {
                double angle = -2 * Math.PI * (double) (k * index[axis] % length) / (double) length;
                Z term = at(x, with(index, axis, k)).times(new Z(scale * Math.cos(angle), scale * Math.sin(angle)));
                sum = sum.plus(term);
                size += term.abs();
            }
            assertNear(at(bins, index), sum, 16 * epsilon(bins.type().dtype()) * size, index);
        });
    }

    /** {@code sums} has kept its reduced axes, with length 1. */
    static void assertSums(Tensor x, Tensor sums) {
        Shape shape = sums.type().shape();
        Z[] totals = new Z[(int) shape.elementCount()];
        double[] sizes = new double[totals.length];
        Arrays.fill(totals, Z.ZERO);
        forEachIndex(x.type().shape(), index -> {
            Z term = at(x, index);
            totals[flat(shape, index)] = totals[flat(shape, index)].plus(term);
            sizes[flat(shape, index)] += term.abs();
        });
        forEachIndex(
                shape,
                index -> assertNear(
                        at(sums, index),
                        totals[flat(shape, index)],
                        4 * epsilon(sums.type().dtype()) * sizes[flat(shape, index)],
                        index));
    }

    /**
     * The same types and non-finite parts, and a difference within so many roundings of each output's largest element. Unless
     * {@code signed}, only the sorted magnitudes count.
     */
    public static void assertAlike(List<Tensor> actual, List<Tensor> wanted, int roundings, boolean signed) {
        assertThat(actual.stream().map(Tensor::type))
                .containsExactlyElementsOf(wanted.stream().map(Tensor::type).toList());
        for (int output = 0; output < wanted.size(); output++) {
            double[] found = numbersOf(actual.get(output), signed);
            double[] expected = numbersOf(wanted.get(output), signed);
            double largest = DoubleStream.of(expected)
                    .filter(Double::isFinite)
                    .map(Math::abs)
                    .max()
                    .orElse(0);
            double allowed = roundings * epsilon(wanted.get(output).type().dtype()) * largest;
            for (int index = 0; index < expected.length; index++) {
                if (Double.compare(found[index], expected[index]) != 0) {
                    assertNear(new Z(found[index], 0), new Z(expected[index], 0), allowed, new long[] {output, index});
                }
            }
        }
    }

    private static double[] numbersOf(Tensor tensor, boolean signed) {
        DType dtype = tensor.type().dtype();
        Stream<Z> elements = LongStream.range(0, tensor.type().shape().elementCount())
                .mapToObj(index -> new Z(
                        Elements.real(tensor.data(), dtype, index), Elements.imaginary(tensor.data(), dtype, index)));
        return (signed
                        ? elements.flatMapToDouble(z -> DoubleStream.of(z.re(), z.im()))
                        : elements.mapToDouble(Z::abs).sorted())
                .toArray();
    }

    private static int flat(Shape shape, long[] index) {
        long flat = 0;
        for (int axis = 0; axis < index.length; axis++) {
            flat = flat * shape.length(axis) + index[axis] % shape.length(axis);
        }
        return (int) flat;
    }

    private static void assertNear(Z actual, Z wanted, double allowed, long[] index) {
        double error = actual.distance(wanted);
        if (!Double.isFinite(error) || error > allowed) {
            throw new AssertionError(
                    "At %s: %s is not within %s of %s".formatted(Arrays.toString(index), actual, allowed, wanted));
        }
    }

    /** A vendor's library may choose another algorithm for another batch. Our kernels must not. */
    public static boolean isRepeatable(Plan plan) {
        return plan.primitives().stream().noneMatch(Reference::mayUseALibrary);
    }

    private static boolean mayUseALibrary(Primitive step) {
        return switch (step) {
            case Primitive.Gemm _,
                    Primitive.Fft _,
                    Primitive.LuFactor _,
                    Primitive.LuSolve _,
                    Primitive.TriangularSolve _,
                    Primitive.Cholesky _,
                    Primitive.Qr _,
                    Primitive.Eigh _,
                    Primitive.Eig _,
                    Primitive.Svd _ -> true;
            default -> false;
        };
    }
}
