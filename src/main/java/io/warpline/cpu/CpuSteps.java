package io.warpline.cpu;

import io.warpline.cpu.CpuStep.Generated;
import io.warpline.cpu.CpuStep.Looped;
import io.warpline.cpu.CpuStep.Tiled;
import io.warpline.cpu.linalg.DirectSolves;
import io.warpline.cpu.linalg.Factorisations;
import io.warpline.cpu.linalg.OpenBlas;
import io.warpline.cpu.linalg.Products;
import io.warpline.cpu.linalg.SparseProducts;
import io.warpline.cpu.linalg.TridiagonalSolves;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.cpu.select.BinSums;
import io.warpline.cpu.select.Compactions;
import io.warpline.cpu.select.Histograms;
import io.warpline.cpu.select.Medians;
import io.warpline.cpu.select.Scatters;
import io.warpline.cpu.select.Searches;
import io.warpline.cpu.select.SegmentSums;
import io.warpline.cpu.select.Sorts;
import io.warpline.cpu.select.TopK;
import io.warpline.cpu.signal.Polyphases;
import io.warpline.cpu.signal.Recursions;
import io.warpline.cpu.signal.Transform;
import io.warpline.cpu.strip.MapLoop;
import io.warpline.cpu.strip.ReduceLoop;
import io.warpline.cpu.strip.ScanLoop;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Instruction;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;

/** Chooses each primitive's step. */
final class CpuSteps {
    private CpuSteps() {}

    /** {@code nanos} is what it is expected to take. */
    static CpuStep of(Instruction instruction, OpenBlas blas, double nanos) {
        Primitive primitive = instruction.primitive();
        Primitive model = instruction.model();
        return switch (primitive) {
            case Primitive.Zero zero -> new Looped((frame, _) -> zero(frame, zero.target()), 1);
            case Primitive.Repeat repeat -> new Looped((frame, _) -> repeat(frame, repeat.target()), 1);
            case Primitive.LoopTest test -> new Looped((frame, _) -> LoopTests.over(test, frame), 1);
            case Primitive.Map map -> new Generated(() -> new MapLoop(map)::over);
            case Primitive.Prefix prefix -> new Generated(() -> new MapLoop(prefix.map())::over);
            case Primitive.Reduce reduce -> new Generated(() -> new ReduceLoop(reduce, (Primitive.Reduce) model)::over);
            case Primitive.Scan scan -> new Generated(() -> new ScanLoop(scan)::over);
            case Primitive.SegmentSum sum -> new Looped((frame, _) -> SegmentSums.over(sum, frame));
            case Primitive.Histogram histogram -> new Looped((frame, _) -> Histograms.over(histogram, frame));
            case Primitive.BinSums sums -> new Looped((frame, cores) -> BinSums.over(sums, frame, cores));
            case Primitive.TopK topK -> new Looped((frame, cores) -> TopK.over(topK, frame, cores));
            case Primitive.Sort sort -> {
                Sorts sorts = new Sorts(sort);
                yield new Looped(sorts::over, sorts.items(), sorts::workspaceBytes);
            }
            case Primitive.Search search -> new Looped((frame, cores) -> Searches.over(search, frame, cores));
            case Primitive.Scatter scatter -> new Looped((frame, cores) -> Scatters.over(scatter, frame, cores));
            case Primitive.Compact compact ->
                new Looped(
                        (frame, cores) -> Compactions.over(compact, frame, cores),
                        Long.MAX_VALUE,
                        jobs -> Compactions.workspaceBytes(compact, jobs));
            case Primitive.Median median -> new Looped((frame, cores) -> Medians.over(median, frame, cores));
            case Primitive.Recursion filter -> new Looped((frame, cores) -> Recursions.over(filter, frame, cores));
            case Primitive.Polyphase filter -> new Looped((frame, cores) -> Polyphases.over(filter, frame, cores));
            case Primitive.SparseProduct product ->
                new Looped((frame, cores) -> SparseProducts.over(product, frame, cores));
            case Primitive.TridiagonalSolve solve ->
                new Looped(
                        (frame, cores) -> TridiagonalSolves.over(solve, frame, cores),
                        solve.statuses().elementCount() * solve.columns(),
                        jobs -> TridiagonalSolves.workspaceBytes(solve, jobs));
            case Primitive.Fft fft ->
                new Looped(new Transform(fft)::over, fft.source().elementCount() / fft.rowLength(fft.source()));
            case Primitive.Gemm gemm -> new Tiled(gemm, new Products(gemm, (Primitive.Gemm) model, blas));
            case Primitive.Equilibrate _,
                    Primitive.LuFactor _,
                    Primitive.LuSolve _,
                    Primitive.TriangularSolve _,
                    Primitive.Cholesky _,
                    Primitive.Qr _,
                    Primitive.Eigh _,
                    Primitive.Eig _,
                    Primitive.Svd _ -> {
                Factorisations each = new Factorisations(primitive, model, blas, nanos);
                yield new Looped(each::over, each.matrices());
            }
            case Primitive.Direct solve
            when solve.task() == Primitive.Direct.Task.SOLVE ->
                new Looped(
                        (frame, cores) -> DirectSolves.over(solve, frame, cores),
                        solve.statuses().elementCount());
            case Primitive.Direct _, Primitive.Fused _, Primitive.BlockDct _ ->
                throw new IllegalArgumentException("The CPU does not offer " + primitive);
        };
    }

    private static Loop zero(Frame frame, Buffer target) {
        MemorySegment all = Segments.of(frame, target);
        return new Loop(
                all.byteSize(), (from, to) -> all.asSlice(from, to - from).fill((byte) 0));
    }

    private static Loop repeat(Frame frame, Buffer target) {
        MemorySegment all = Segments.of(frame, target);
        return new Loop(1, (_, _) -> {
            for (long start = target.sizeBytes(); start < all.byteSize(); start += target.sizeBytes()) {
                MemorySegment.copy(all, 0, all, start, target.sizeBytes());
            }
        });
    }
}
