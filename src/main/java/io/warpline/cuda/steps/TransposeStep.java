package io.warpline.cuda.steps;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Calls {@code transpose.cu}, for a plain copy whose source is dense along another axis than its target. */
public final class TransposeStep implements Step {
    private static final int SMALL_TILE = 32;
    private static final int LARGE_TILE = 64;
    private static final int THREADS = SharedConstant.TRANSPOSE_THREADS.value();

    /** A tile of shorter sides is mostly idle, and the cache serves them well enough. */
    private static final int MIN_SIDE = 16;

    private final Primitive.Map copy;
    private final Buffer source;
    private final int rowAxis;
    private final int tile;
    private final LoopNest batch;
    private final long[] encodedBatch;
    private final Kernel kernel;

    private TransposeStep(Primitive.Map copy, Buffer source, int rowAxis, KernelSource kernels) {
        this.copy = copy;
        this.source = source;
        this.rowAxis = rowAxis;
        this.batch = copy.nest().without(Set.of(rowAxis, copy.nest().rank() - 1));
        this.encodedBatch = KernelCall.encode(batch);
        long shorterSide = Math.min(
                copy.nest().length(rowAxis, 1), copy.nest().length(copy.nest().rank() - 1, 1));
        // A small tile of narrow elements keeps too few bytes in flight.
        this.tile = shorterSide > SMALL_TILE && source.dtype().sizeBytes() <= Float.BYTES ? LARGE_TILE : SMALL_TILE;
        this.kernel = kernels.get(KernelName.of("elementwise/transpose.cu", "transpose", source.dtype(), tile));
    }

    public static Optional<Step> of(Primitive.Map map, KernelSource kernels) {
        LoopNest nest = map.nest();
        int last = nest.rank() - 1;
        if (!map.formula().isCopy()
                || nest.stride(1, last) != 1
                || Math.abs(nest.stride(0, last)) <= 1
                || nest.length(last, 1) < MIN_SIDE) {
            return Optional.empty();
        }
        return IntStream.range(1, last)
                .filter(axis -> nest.stride(0, axis) == 1 && nest.length(axis, 1) >= MIN_SIDE)
                .boxed()
                .findFirst()
                .map(axis -> new TransposeStep(
                        map, map.formula().operands().getFirst().buffer(), axis, kernels));
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        LoopNest nest = copy.nest();
        int columnAxis = nest.rank() - 1;
        long rows = nest.length(rowAxis, 1);
        long columns = nest.length(columnAxis, 1);
        long tiles = batch.count(frame.jobs()) * Math.ceilDiv(rows, tile) * Math.ceilDiv(columns, tile);
        launch.kernelWith(
                        frame.address(source),
                        frame.address(copy.target()),
                        rows,
                        columns,
                        nest.stride(0, columnAxis),
                        nest.stride(1, rowAxis))
                .struct(encodedBatch)
                .enqueue(kernel, tiles * THREADS, THREADS);
    }
}
