package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Matrices;
import io.warpline.tensor.DType;

/** One of the kernels of {@code substitution.cu}, for whole matrices or for blocks on their diagonal. */
final class SubstitutionKernel {
    private static final int THREADS = SharedConstant.SUBSTITUTION_THREADS.value();
    private static final int MIN_SQUARE = 4;

    /** Of a row of a panel, of which a thread holds two. */
    private static final int PANEL_BYTES = 128;

    /** A wider strip reads the matrix less often, but a narrower one leaves more blocks to fill the card. */
    private static final int MAX_STRIP_WIDTH = 16;

    private static final long ENOUGH_BLOCKS = 256;

    /** About what a large card holds of the kernel for panels. */
    private static final long ENOUGH_THREADS = 1 << 16;

    /** The enum of the kernels. */
    enum Factors {
        LOWER,
        UNIT_LOWER,
        UPPER,
        LU,
        PIVOTS
    }

    private final Systems systems;
    private final boolean isSquare;
    private final int size;
    private final Kernel kernel;

    /** The pivots are {@link Buffer#NONE} for a triangle. */
    record Systems(Matrices a, Buffer pivots, Matrices sides) {
        int order() {
            return a.rows();
        }
    }

    SubstitutionKernel(Factors factors, Systems systems, int maxOrder, Step.KernelSource kernels) {
        DType dtype = systems.a.dtype();
        this.systems = systems;
        this.isSquare = maxOrder <= KernelCall.WARP;
        this.size = isSquare ? (int) Math.max(MIN_SQUARE, KernelCall.ceilPowerOfTwo(maxOrder)) : panelOf(dtype);
        this.kernel = kernels.get(KernelName.of(
                "linalg/substitution.cu",
                isSquare ? "substitute_square" : "substitute_panels",
                dtype,
                "Factors::" + factors,
                size));
    }

    /** Whether shared memory has room for a right-hand side. */
    static boolean fits(DType dtype, int order) {
        return widestStripOf(dtype, order) > 0;
    }

    /** For the block of that order that starts at a row. No strip's width changes a bit of the answer, so it can follow the size of the launch. */
    void enqueue(LaunchContext launch, int first, int order) {
        Frame frame = launch.frame();
        DType dtype = systems.a.dtype();
        long count = frame.count(systems.a);
        int columns = systems.sides.columns();
        int threads = isSquare ? size : Math.min(2 * THREADS, KernelCall.wholeWarps(order));
        long enough = ENOUGH_BLOCKS * Math.max(1, THREADS / threads);
        int widest = Math.clamp(count * columns / enough, 1, Math.min(columns, widestStripOf(dtype, order)));
        long strips = Math.ceilDiv(columns, widest);
        int width = (int) Math.ceilDiv(columns, strips);
        if (!isSquare) {
            // Most warps idle while a square is solved, so in a large batch they make room for further blocks.
            int share = (int) Math.ceilDiv(ENOUGH_THREADS, count * strips);
            threads = Math.min(threads, KernelCall.wholeWarps(Math.max(share, width * size)));
        }
        launch.kernelWith(
                        frame.address(systems.a.buffer(), first * (systems.order() + 1L)),
                        frame.addressOrNull(systems.pivots),
                        frame.address(systems.sides.buffer(), first))
                .struct(count, order, systems.order(), columns, strips, width)
                .enqueue(
                        kernel,
                        count * strips * threads,
                        isSquare ? THREADS : threads,
                        isSquare ? 0 : (int) (width * columnBytesOf(dtype, order)) + order * Integer.BYTES);
    }

    /** That fits shared memory. */
    private static int widestStripOf(DType dtype, int order) {
        long roomBytes = KernelCall.PORTABLE_SHARED_BYTES - (long) order * Integer.BYTES;
        return Math.clamp(roomBytes / columnBytesOf(dtype, order), 0, MAX_STRIP_WIDTH);
    }

    private static long columnBytesOf(DType dtype, int order) {
        return (long) Math.ceilDiv(order, panelOf(dtype)) * PANEL_BYTES;
    }

    private static int panelOf(DType dtype) {
        return PANEL_BYTES / dtype.sizeBytes();
    }
}
