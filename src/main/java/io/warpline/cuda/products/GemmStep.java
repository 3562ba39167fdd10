package io.warpline.cuda.products;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.fusion.Members;
import io.warpline.cuda.library.Cublas;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import io.warpline.work.Tile;

/** Multiplies with cuBLAS, in one call for each run of evenly spaced matrices. */
public final class GemmStep implements Step {
    /** Each takes a call. */
    private static final long MAX_RUNS_IN_PLACE = 16;

    /** With a shorter side, copying a factor takes a good part of the time of the product. */
    private static final long MIN_SIDE_TO_ALIGN = 512;

    private final Primitive.Gemm gemm;
    private final LoopNest nest;

    public GemmStep(Primitive.Gemm gemm) {
        this.gemm = gemm;
        this.nest = gemm.nest();
    }

    /**
     * Whether cuBLAS should read a factor as it lies. A narrow product keeps its copy, which {@link ProductStep} needs and a fused kernel
     * does without.
     */
    public static boolean takesInPlace(Node kernel, View factor) {
        long pitch = factor.pitch();
        return kernel.op() instanceof Matmul
                && !Members.canJoin(kernel)
                && factor.hasDenseLines()
                && pitch <= Integer.MAX_VALUE
                && (isAligned(factor) || !isWorthAligning(kernel))
                && factor.batch().axes().stream().allMatch(axis -> axis.stride() >= 0)
                && LoopNest.overJobs(factor.batch().broadcastTo(kernel.batchShape()))
                                .runCount(1)
                        <= MAX_RUNS_IN_PLACE;
    }

    /** Or as aligned as a copy would be. */
    private static boolean isAligned(View factor) {
        int sizeBytes = factor.dtype().sizeBytes();
        return (factor.hasDenseMatrices() || factor.pitch() * sizeBytes % KernelCall.PACK_BYTES == 0)
                && factor.origin() * sizeBytes % KernelCall.PACK_BYTES == 0;
    }

    /** cuBLAS's quickest kernels need aligned lines, and its tensor cores for float16 gain most from them. */
    private static boolean isWorthAligning(Node product) {
        return product.dtype() == DType.FLOAT16
                || Math.min(product.length(-2), product.length(-1)) >= MIN_SIDE_TO_ALIGN;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        multiply(launch, Tile.whole(gemm, launch.frame().jobs()));
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        Tile.of(gemm, slice).forEach(tile -> multiply(launch, tile));
    }

    @Override
    public StepWork work(double nanos) {
        double withCalls = nanos + (double) (nest.runCount(1) - 1) * CostModel.KERNEL_NANOS;
        return new StepWork(withCalls, Tile.maxSlices(gemm, withCalls), CostModel.KERNEL_NANOS);
    }

    @Override
    public boolean callsLibrary() {
        return true;
    }

    /** It counts the matrices run by run. */
    private void multiply(LaunchContext launch, Tile tile) {
        Frame frame = launch.frame();
        long length = nest.length(nest.runAxis(frame.jobs()), frame.jobs());
        long end = tile.firstMatrix() + tile.matrices();
        for (long matrix = tile.firstMatrix(); matrix < end; ) {
            int count = (int) Math.min(Cublas.MAX_BATCH, Math.min(end - matrix, length - matrix % length));
            launch.stream()
                    .libraries
                    .cublas()
                    .multiply(
                            launch.stream().cublas,
                            gemm,
                            tile,
                            operand(frame, 0, gemm.a(), tile, matrix),
                            operand(frame, 1, gemm.b(), tile, matrix),
                            operand(frame, 2, gemm.product(), tile, matrix),
                            count);
            matrix += count;
        }
    }

    private Cublas.Run operand(Frame frame, int operand, View view, Tile tile, long matrix) {
        int along = nest.runAxis(frame.jobs());
        long length = nest.length(along, frame.jobs());
        long spacing = nest.stride(operand, along);
        long start = nest.offset(operand, nest.runStart(matrix / length, frame.jobs())) + matrix % length * spacing;
        return new Cublas.Run(frame.address(view.buffer(), start + tile.offsetIn(gemm, operand)), spacing);
    }
}
