package io.warpline.cpu;

import io.warpline.device.Block;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Layout;
import io.warpline.device.Program;
import io.warpline.ops.Plan;
import io.warpline.ops.Primitive;
import io.warpline.ops.Value;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs a plan's primitives on the lane's own thread. */
record CpuDevice(DeviceInfo info, DeviceMemory memory, OpenBlas blas) implements Device {
    private record CpuProgram(Plan plan, Layout layout, List<Consumer<Frame>> steps) implements Program {
        @Override
        public CompletableFuture<?> prepare() {
            return CompletableFuture.completedFuture(plan);
        }

        @Override
        public long workspaceBytes(int jobs) {
            return 0;
        }
    }

    @Override
    public Program load(Plan plan) {
        return new CpuProgram(
                plan, new Layout(plan), plan.steps().stream().map(this::stepOf).toList());
    }

    @Override
    public void write(MemorySegment source, long address) {
        MemorySegment.ofAddress(address).reinterpret(source.byteSize()).copyFrom(source);
    }

    @Override
    public void read(long address, MemorySegment target) {
        target.copyFrom(MemorySegment.ofAddress(address).reinterpret(target.byteSize()));
    }

    @Override
    public Lane openLane(Lane.Kind kind) {
        Block arena = memory.keep(memory.arenaBytes());
        return new Lane() {
            @Override
            public Timings run(Program program, long[] external, List<Buffers> jobs) {
                long footprintBytes = program.footprintBytes(jobs.size());
                try (Block own = footprintBytes > arena.sizeBytes() ? memory.take(footprintBytes) : null) {
                    long address = (own == null ? arena : own).address();
                    return launch(
                            (CpuProgram) program, new Frame(program.layout(), jobs.size(), address, external), jobs);
                }
            }

            @Override
            public void close() {
                arena.close();
            }
        };
    }

    /** A value's bytes, for all the jobs of a launch. */
    static MemorySegment segment(Frame frame, Value value) {
        return MemorySegment.ofAddress(frame.address(value)).reinterpret(frame.sizeBytes(value));
    }

    private Consumer<Frame> stepOf(Primitive primitive) {
        return switch (primitive) {
            case Primitive.Zero zero -> frame -> segment(frame, zero.target()).fill((byte) 0);
            case Primitive.Repeat repeat -> frame -> repeat(frame, repeat.target());
            case Primitive.Map map -> frame -> CpuFormulas.map(map, frame);
            case Primitive.Reduce reduce -> frame -> CpuFormulas.reduce(reduce, frame);
            case Primitive.Scan scan -> frame -> CpuTallies.scan(scan, frame);
            case Primitive.SegmentSum sum -> frame -> CpuTallies.segmentSum(sum, frame);
            case Primitive.Histogram histogram -> frame -> CpuTallies.histogram(histogram, frame);
            case Primitive.TopK topK -> frame -> CpuRanks.topK(topK, frame);
            case Primitive.Median median -> frame -> CpuRanks.median(median, frame);
            case Primitive.Fft fft -> new CpuFft(fft);
            case Primitive.Gemm gemm -> frame -> blas.multiply(gemm, frame);
            case Primitive.LuFactor factor -> frame -> blas.lapack().lu(factor, frame);
            case Primitive.LuSolve solve -> frame -> blas.lapack().luSolve(solve, frame);
            case Primitive.TriangularSolve solve -> frame -> blas.lapack().triangularSolve(solve, frame);
            case Primitive.Cholesky cholesky -> frame -> blas.lapack().cholesky(cholesky, frame);
            case Primitive.Qr qr -> frame -> blas.lapack().qr(qr, frame);
            case Primitive.Eigh eigh -> frame -> blas.lapack().eigh(eigh, frame);
            case Primitive.Eig eig -> frame -> blas.lapack().eig(eig, frame);
            case Primitive.Svd svd -> frame -> blas.lapack().svd(svd, frame);
            case Primitive.Direct _, Primitive.FusedFft _, Primitive.BlockDct _ ->
                throw new IllegalArgumentException("The CPU does not offer " + primitive);
        };
    }

    private static void repeat(Frame frame, Value value) {
        MemorySegment all = segment(frame, value);
        for (long start = value.sizeBytes(); start < all.byteSize(); start += value.sizeBytes()) {
            MemorySegment.copy(all, 0, all, start, value.sizeBytes());
        }
    }

    private static Lane.Timings launch(CpuProgram program, Frame frame, List<Lane.Buffers> jobs) {
        Plan plan = program.plan();
        long started = System.nanoTime();
        for (int job = 0; job < jobs.size(); job++) {
            for (int index = 0; index < plan.uploads().size(); index++) {
                jobs.get(job)
                        .uploads()
                        .get(index)
                        .copyTo(shareOf(frame, plan.uploads().get(index), job));
            }
        }
        long uploaded = System.nanoTime();
        program.steps().forEach(step -> step.accept(frame));
        long computed = System.nanoTime();
        for (int job = 0; job < jobs.size(); job++) {
            for (int index = 0; index < plan.downloads().size(); index++) {
                jobs.get(job)
                        .downloads()
                        .get(index)
                        .copyFrom(shareOf(frame, plan.downloads().get(index), job));
            }
        }
        return new Lane.Timings(uploaded - started, computed - uploaded, System.nanoTime() - computed);
    }

    private static MemorySegment shareOf(Frame frame, Value value, int job) {
        return segment(frame, value).asSlice(job * value.sizeBytes(), value.sizeBytes());
    }
}
