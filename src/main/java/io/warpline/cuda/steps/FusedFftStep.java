package io.warpline.cuda.steps;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Calls {@code fft.cu}. */
public final class FusedFftStep implements Step {
    private static final int BYTES_PER_THREAD = 128;
    private static final int MIN_BLOCK_THREADS = 128;

    private final Primitive.FusedFft fft;
    private final long[] along;
    private final long[] rows;
    private final int threadsPerRow;
    private final int blockThreads;
    private final Kernel kernel;

    public FusedFftStep(Primitive.FusedFft fft, KernelSource kernels) {
        DType dtype = fft.target().dtype();
        int length = (int) fft.along().count(1);
        int points = BYTES_PER_THREAD / dtype.sizeBytes();
        this.fft = fft;
        this.along = KernelCall.encode(fft.along());
        this.rows = KernelCall.encode(fft.rows());
        this.threadsPerRow = length / points;
        this.blockThreads = Math.max(threadsPerRow, MIN_BLOCK_THREADS);
        this.kernel = kernels.get(KernelName.of(
                "signal/fft.cu",
                "fft",
                dtype,
                length,
                points,
                blockThreads,
                fft.formula().operands().size(),
                FormulaCode.spell(fft.formula())));
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        long count = fft.rows().count(frame.jobs());
        launch.kernelWith(
                        frame.address(fft.target()),
                        count,
                        fft.inverse() ? 1 : 0,
                        Double.doubleToRawLongBits(fft.scale()))
                .struct(FormulaCode.bind(fft.formula(), frame))
                .struct(along)
                .struct(rows)
                .enqueue(kernel, count * threadsPerRow, blockThreads);
    }
}
