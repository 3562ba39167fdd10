package io.warpline.cpu;

import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import io.warpline.work.Batch;
import io.warpline.work.Slice;
import io.warpline.work.Tile;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.Function;

/** How one primitive runs on the CPU. A step is immutable, and lanes share it. */
interface CpuStep {

    void run(Frame frame);

    /** For a step that is expected to take so long. */
    default long maxSlices(double nanos) {
        return 1;
    }

    /** Returns what runs one job's slices, in their order. */
    default Consumer<Slice> begin(Frame frame) {
        return _ -> run(frame);
    }

    static CpuStep of(Primitive primitive, OpenBlas blas) {
        Lapack lapack = blas.lapack();
        return switch (primitive) {
            case Primitive.Zero zero ->
                frame -> CpuDevice.segment(frame, zero.target()).fill((byte) 0);
            case Primitive.Repeat repeat -> frame -> repeat(frame, repeat.target());
            case Primitive.Map map -> new Looped(frame -> CpuFormulas.map(map, frame));
            case Primitive.Reduce reduce -> new Looped(frame -> CpuFormulas.reduce(reduce, frame));
            case Primitive.Scan scan -> new Looped(frame -> CpuTallies.scan(scan, frame));
            case Primitive.SegmentSum sum -> new Looped(frame -> CpuTallies.segmentSum(sum, frame));
            case Primitive.Histogram histogram -> new Looped(frame -> CpuTallies.histogram(histogram, frame));
            case Primitive.TopK topK -> new Looped(frame -> CpuRanks.topK(topK, frame));
            case Primitive.Median median -> new Looped(frame -> CpuRanks.median(median, frame));
            case Primitive.Fft fft ->
                new Looped(new CpuFft(fft)::rows, fft.source().elementCount() / fft.rowLength(fft.source()));
            case Primitive.Gemm gemm -> new Tiled(gemm, blas);
            case Primitive.Equilibrate scaling -> new Batched(scaling, frame -> CpuEquilibration.run(scaling, frame));
            case Primitive.LuFactor factor -> new Batched(factor, frame -> lapack.lu(factor, frame));
            case Primitive.LuSolve solve -> new Batched(solve, frame -> lapack.luSolve(solve, frame));
            case Primitive.TriangularSolve solve -> new Batched(solve, frame -> lapack.triangularSolve(solve, frame));
            case Primitive.Cholesky cholesky -> new Batched(cholesky, frame -> lapack.cholesky(cholesky, frame));
            case Primitive.Qr qr -> new Batched(qr, frame -> lapack.qr(qr, frame));
            case Primitive.Eigh eigh -> new Batched(eigh, frame -> lapack.eigh(eigh, frame));
            case Primitive.Eig eig -> new Batched(eig, frame -> lapack.eig(eig, frame));
            case Primitive.Svd svd -> new Batched(svd, frame -> lapack.svd(svd, frame));
            case Primitive.Direct _, Primitive.FusedFft _, Primitive.BlockDct _ ->
                throw new IllegalArgumentException("The CPU does not offer " + primitive);
        };
    }

    private static void repeat(Frame frame, Buffer value) {
        MemorySegment all = CpuDevice.segment(frame, value);
        for (long start = value.sizeBytes(); start < all.byteSize(); start += value.sizeBytes()) {
            MemorySegment.copy(all, 0, all, start, value.sizeBytes());
        }
    }

    /** A loop of our own. */
    record Looped(Function<Frame, Loop> loop, long mostSlices) implements CpuStep {

        /** Over single elements. */
        Looped(Function<Frame, Loop> loop) {
            this(loop, Long.MAX_VALUE);
        }

        @Override
        public void run(Frame frame) {
            loop.apply(frame).runAll();
        }

        @Override
        public long maxSlices(double nanos) {
            return mostSlices;
        }

        @Override
        public Consumer<Slice> begin(Frame frame) {
            return loop.apply(frame)::run;
        }
    }

    /** A routine for each matrix of a batch. */
    record Batched(Batch batch, Consumer<Frame> routine) implements CpuStep {

        Batched(Primitive primitive, Consumer<Frame> routine) {
            this(Batch.of(primitive).orElseThrow(), routine);
        }

        @Override
        public void run(Frame frame) {
            routine.accept(frame);
        }

        @Override
        public long maxSlices(double nanos) {
            return batch.count();
        }

        @Override
        public Consumer<Slice> begin(Frame frame) {
            long count = batch.count();
            return slice -> run(frame.window(batch, slice.from(count), slice.to(count) - slice.from(count)));
        }
    }

    /** A product. */
    record Tiled(Primitive.Gemm gemm, OpenBlas blas) implements CpuStep {

        @Override
        public void run(Frame frame) {
            blas.multiply(gemm, frame, Tile.whole(gemm, frame.jobs()));
        }

        @Override
        public long maxSlices(double nanos) {
            return Tile.maxSlices(gemm, nanos);
        }

        @Override
        public Consumer<Slice> begin(Frame frame) {
            return slice -> Tile.of(gemm, slice).forEach(tile -> blas.multiply(gemm, frame, tile));
        }
    }
}
