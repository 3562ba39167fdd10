package io.warpline.cuda.signal;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.Interpreter;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.rewrites.FusedFfts;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.cuda.steps.TieredKernel;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Calls {@code fft.cu}. */
public final class FusedFftStep implements Step {
    private static final String FILE = "signal/fft.cu";
    private static final int BYTES_PER_THREAD = 128;
    private static final int MIN_BLOCK_THREADS = 128;

    /** One of the kernel's sizes. */
    private record Row(DType dtype, int length) {
        int threads() {
            return length * dtype.sizeBytes() / BYTES_PER_THREAD;
        }

        int blockThreads() {
            return Math.max(threads(), MIN_BLOCK_THREADS);
        }

        String share() {
            return KernelName.instance("RowShare", dtype, length, length / threads());
        }
    }

    private static final List<Row> ROWS = Stream.of(DType.COMPLEX64, DType.COMPLEX128)
            .flatMap(dtype -> IntStream.range(0, Integer.SIZE - 1).mapToObj(power -> new Row(dtype, 1 << power)))
            .filter(row -> FusedFfts.takes(row.length(), row.dtype()))
            .toList();

    private static final int MAX_BLOCK_THREADS =
            ROWS.stream().mapToInt(Row::blockThreads).max().orElseThrow();

    public static final KernelName STAND_IN = KernelName.of(
                    FILE,
                    "interpret_fft",
                    Interpreter.ROUTINES,
                    Interpreter.oneOf(ROWS.stream().map(Row::share).toList()),
                    MAX_BLOCK_THREADS,
                    MAX_BLOCK_THREADS * BYTES_PER_THREAD)
            .with(Interpreter.DEFINITIONS);

    private final Primitive.FusedFft fft;
    private final long[] along;
    private final long[] rows;
    private final Row row;
    private final TieredKernel kernel;

    public FusedFftStep(Primitive.FusedFft fft, KernelSource kernels) {
        this.fft = fft;
        this.along = KernelCall.encode(fft.along());
        this.rows = KernelCall.encode(fft.rows());
        this.row = new Row(fft.target().dtype(), (int) fft.along().count(1));
        KernelName own = KernelName.of(
                FILE,
                "fft",
                row.share(),
                row.blockThreads(),
                fft.formula().operands().size(),
                fft.along().operandsWithStride(0, 0),
                fft.along().operandsWithStride(1, 0),
                FormulaCode.TYPE);
        this.kernel = TieredKernel.of(
                kernels,
                fft.formula(),
                List.of(fft.rows(), fft.along()),
                own,
                STAND_IN,
                TieredKernel.placeOf(row, ROWS));
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        long count = fft.rows().count(frame.jobs());
        KernelCall call = launch.kernelWith(
                        frame.address(fft.target()),
                        count,
                        fft.inverse() ? 1 : 0,
                        Double.doubleToRawLongBits(fft.scale()))
                .struct(TieredKernel.bind(fft.formula(), frame))
                .struct(along)
                .struct(rows);
        kernel.enqueue(call, count * row.threads(), row.blockThreads());
    }
}
