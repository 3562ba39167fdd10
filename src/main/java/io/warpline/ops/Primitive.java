package io.warpline.ops;

import io.warpline.tensor.DType;
import java.util.List;

/**
 * What a back end implements. Each record describes the work of one job; a launch repeats it for every merged job, and
 * no job's elements may affect another's. A plan holds no primitive whose result is empty.
 */
public sealed interface Primitive {
    /** Sets every element to zero. */
    record Zero(Value target) implements Primitive {}

    /** Copies between views of one shape, converts the dtype, and multiplies floating-point results by {@code scale}. */
    record Copy(View source, View target, double scale) implements Primitive {}

    /**
     * Sums over the {@code reduced} axes, which are not empty, for each position of the {@code kept} ones. The order of
     * the additions depends on these axes alone.
     */
    record Reduce(View kept, List<Axis> reduced, Value target) implements Primitive {
        public Value source() {
            return kept.value();
        }

        /** The dtype of running totals: 64 bits for each part, with integers wrapping around. */
        public DType totalDtype() {
            return kept.dtype().isInexact() ? kept.dtype().promote(DType.FLOAT64) : DType.UINT64;
        }
    }

    /**
     * Multiplies matrices. The three views share their batch shape and dtype, each matrix is dense and row-major, and no
     * side is 0 or longer than an {@code int}.
     */
    record Gemm(View a, View b, View product, boolean allowTf32) implements Primitive {
        /** Over the matrices of {@code a}, {@code b} and {@code product}, in that order. */
        public Walk walk() {
            return Walk.overJobs(a.batch(), b.batch(), product.batch());
        }

        public int rows() {
            return (int) a.length(-2);
        }

        public int depth() {
            return (int) a.length(-1);
        }

        public int columns() {
            return (int) b.length(-1);
        }
    }

    /** The unscaled forward transform of each row of {@code length} complex elements. */
    record Fft(Value source, Value target, long length) implements Primitive {}

    /**
     * Factorises column-major matrices in place, with partial pivoting, as LAPACK's getrf does, and sets each one's
     * {@link ItemStatus}.
     */
    record LuFactor(Value matrices, int order, Value pivots, Value status) implements Primitive {
        public long matrixElements() {
            return (long) order * order;
        }
    }

    /** Replaces column-major right-hand sides by their solutions, or by NaN where the factorisation failed. */
    record LuSolve(LuFactor factors, Value sides, int columns) implements Primitive {
        /** Of one system. */
        public long sideElements() {
            return (long) factors.order() * columns;
        }
    }

    /**
     * {@link LuFactor} and {@link LuSolve} in one step, on views of one batch shape, with a dense, row-major solution.
     * Only a back end that offers it in its {@link Capabilities} gets it.
     */
    record DirectSolve(View a, View b, Value solution, Value status) implements Primitive {}
}
