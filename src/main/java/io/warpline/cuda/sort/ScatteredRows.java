package io.warpline.cuda.sort;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** How the kernels of {@code scatter.cu} see a scatter's rows, and the call that writes them all. */
final class ScatteredRows {
    static final String FILE = "sort/scatter.cu";
    static final int THREADS = SharedConstant.SCATTER_THREADS.value();

    private static final int UNITS_PER_BLOCK = THREADS * SharedConstant.SCATTER_UNITS_PER_THREAD.value();

    private final Primitive.Scatter scatter;
    private final Kernel fillRows;

    ScatteredRows(Primitive.Scatter scatter, Step.KernelSource kernels) {
        this.scatter = scatter;
        this.fillRows = kernels.get(KernelName.of(FILE, "fill_rows", claimDtype(), unitType()));
    }

    /** Writes each row from the update that has claimed it, or else from the base. With 0 for the claims' address, it copies the base. */
    Grid fill(Frame frame, long claims) {
        return new Grid(fillRows, Math.ceilDiv(units(frame), UNITS_PER_BLOCK), THREADS)
                .with(
                        frame.address(scatter.base()),
                        frame.address(scatter.updates()),
                        claims,
                        frame.address(scatter.target()),
                        units(frame),
                        unitsPerRow(),
                        scatter.lines(),
                        scatter.length(),
                        scatter.count())
                .struct(strides());
    }

    DType claimDtype() {
        return scatter.count() < 1L << Integer.SIZE ? DType.UINT32 : DType.UINT64;
    }

    /** What a thread moves at a time. */
    String unitType() {
        return unitBytes() > Long.BYTES
                ? KernelName.instance("Pack", DType.UINT64, 2)
                : "uint" + unitBytes() * Byte.SIZE;
    }

    /** Of the launch's targets. */
    long units(Frame frame) {
        return frame.sizeBytes(scatter.target()) / unitBytes();
    }

    long unitsPerRow() {
        return scatter.rowBytes() / unitBytes();
    }

    /** How many lists of indices one job has. */
    long lists() {
        return scatter.indices().elementCount() / scatter.count();
    }

    /** The fields of {@code ScatterStrides}. */
    long[] strides() {
        return new long[] {
            scatter.base().isShared() ? 0 : scatter.lines(),
            scatter.updates().isShared() ? 0 : scatter.lines(),
            scatter.indices().isShared() ? 0 : lists(),
            lists() == 1 ? 0 : 1
        };
    }

    private long unitBytes() {
        return Math.min(KernelCall.PACK_BYTES, Long.lowestOneBit(scatter.rowBytes()));
    }
}
