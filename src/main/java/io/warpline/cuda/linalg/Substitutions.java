package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;

/** Solves with triangles and with LU factors: by {@code substitution.cu}, or by a library for one large matrix at a time. */
public final class Substitutions {
    private static final String FILE = "linalg/substitution.cu";

    private static final int THREADS = SharedConstant.SUBSTITUTION_THREADS.value();
    private static final int MIN_SQUARE = 4;

    /** Of a row of a panel, of which a thread holds two. */
    private static final int PANEL_BYTES = 128;

    /** A wider strip reads the matrix less often, but a narrower one leaves more blocks to fill the card. */
    private static final int MAX_STRIP_WIDTH = 16;

    private static final long ENOUGH_BLOCKS = 256;

    /**
     * Past this order, cuBLAS does better with very many right-hand sides, by matrix products, and with one, by many blocks. For a lone
     * matrix the first holds from half the order.
     */
    private static final int MAX_ORDER_FOR_ANY_SIDES = 1024;

    private static final int MAX_SIDES_IF_LARGE = 256;

    /** Below the grid limit that some routines put columns on. */
    private static final int MAX_COLUMNS_PER_CALL = 32_768;

    /** The enum of the kernels. */
    private enum Factors {
        LOWER,
        UPPER,
        LU
    }

    /** One call of a library's routine, for some columns of one item. */
    private interface Routine {
        void call(LaunchContext launch, long item, long sides, int columns);
    }

    private Substitutions() {}

    public static Step of(Primitive.LuSolve solve, Primitive.LuSolve model, Step.KernelSource kernels) {
        Matrices a = solve.factors();
        if (takes(model.sides())) {
            return byKernel(Factors.LU, a, solve.pivots(), solve.sides(), kernels);
        }
        return oneByOne(
                solve.sides(),
                (launch, item, sides, columns) -> launch.stream()
                        .libraries
                        .cusolver()
                        .luSolve(
                                launch,
                                a,
                                launch.frame().address(a, item),
                                launch.frame().address(solve.pivots(), item * a.rows()),
                                sides,
                                columns));
    }

    public static Step of(Primitive.TriangularSolve solve, Primitive.TriangularSolve model, Step.KernelSource kernels) {
        Matrices a = solve.triangles();
        if (takes(model.sides())) {
            return byKernel(solve.lower() ? Factors.LOWER : Factors.UPPER, a, Buffer.NONE, solve.sides(), kernels);
        }
        return oneByOne(
                solve.sides(),
                (launch, item, sides, columns) -> launch.stream()
                        .libraries
                        .cublas()
                        .solveTriangular(
                                launch.stream().cublas, solve, launch.frame().address(a, item), sides, columns));
    }

    private static boolean takes(Matrices sides) {
        return sides.rows()
                        <= MAX_ORDER_FOR_ANY_SIDES
                                / (sides.count() == 1 && sides.columns() > MAX_SIDES_IF_LARGE ? 2 : 1)
                || (widestStripOf(sides) > 0
                        && sides.columns() <= MAX_SIDES_IF_LARGE
                        && sides.count() * sides.columns() > 1);
    }

    /** No strip's width changes a bit of the answer, so it can follow the size of the launch. */
    private static Step byKernel(
            Factors factors, Matrices a, Buffer pivots, Matrices sides, Step.KernelSource kernels) {
        int order = a.rows();
        boolean isSquare = order <= KernelCall.WARP;
        int size = isSquare ? (int) Math.max(MIN_SQUARE, KernelCall.ceilPowerOfTwo(order)) : panelOf(sides);
        Kernel kernel = kernels.get(KernelName.of(
                FILE, isSquare ? "substitute_square" : "substitute_panels", a.dtype(), "Factors::" + factors, size));
        int threads = isSquare ? size : Math.min(2 * THREADS, Math.ceilDiv(order, KernelCall.WARP) * KernelCall.WARP);
        return ScratchStep.ofKernel(0, order > MAX_ORDER_FOR_ANY_SIDES, launch -> {
            Frame frame = launch.frame();
            long count = frame.count(a);
            long enough = ENOUGH_BLOCKS * Math.max(1, THREADS / threads);
            int widest =
                    Math.clamp(count * sides.columns() / enough, 1, Math.min(sides.columns(), widestStripOf(sides)));
            long strips = Math.ceilDiv(sides.columns(), widest);
            int width = (int) Math.ceilDiv(sides.columns(), strips);
            launch.kernelWith(
                            frame.address(a.buffer()),
                            factors == Factors.LU ? frame.address(pivots) : 0,
                            frame.address(sides.buffer()))
                    .struct(count, order, sides.columns(), strips, width)
                    .enqueue(
                            kernel,
                            count * strips * threads,
                            isSquare ? THREADS : threads,
                            isSquare ? 0 : (int) (width * columnBytesOf(sides)) + order * Integer.BYTES);
        });
    }

    /** That fits shared memory. */
    private static int widestStripOf(Matrices sides) {
        long roomBytes = KernelCall.PORTABLE_SHARED_BYTES - (long) sides.rows() * Integer.BYTES;
        return Math.clamp(roomBytes / columnBytesOf(sides), 0, MAX_STRIP_WIDTH);
    }

    private static long columnBytesOf(Matrices sides) {
        return (long) Math.ceilDiv(sides.rows(), panelOf(sides)) * PANEL_BYTES;
    }

    private static int panelOf(Matrices sides) {
        return PANEL_BYTES / sides.dtype().sizeBytes();
    }

    private static Step oneByOne(Matrices sides, Routine routine) {
        return ScratchStep.oneByOne(Integer.BYTES, launch -> {
            for (long item = 0; item < launch.frame().count(sides); item++) {
                for (BatchChunk columns : BatchChunk.of(sides.columns(), MAX_COLUMNS_PER_CALL)) {
                    long first = item * sides.elementsEach() + columns.first() * sides.rows();
                    routine.call(launch, item, launch.frame().address(sides.buffer(), first), columns.count());
                }
            }
        });
    }
}
