package io.warpline.cuda;

import io.warpline.plan.Instruction;
import io.warpline.plan.Primitive;
import io.warpline.work.Batch;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.List;
import jcuda.driver.CUfunction;

/** How one primitive runs on a GPU. A step is immutable, and lanes share it. */
interface Step {
    /** What a kernel with nothing to do takes. */
    double LAUNCH_NANOS = 3000;

    /** A kernel that is loaded by the time a step is enqueued. */
    interface Kernel {
        CUfunction function();
    }

    /** Where a step asks, while it is made, for the kernels that it will launch. */
    interface KernelSource {
        Kernel get(KernelName name);
    }

    /** {@code model} is the primitive of the same kind whose shape chooses the method; see {@link Instruction}. */
    static Step of(Primitive primitive, Primitive model, KernelSource kernels) {
        Step step = methodOf(primitive, model, kernels);
        return Batch.of(primitive)
                .<Step>map(batch -> new BatchStep(primitive, batch, step))
                .orElse(step);
    }

    private static Step methodOf(Primitive primitive, Primitive model, KernelSource kernels) {
        return switch (primitive) {
            case Primitive.Zero zero -> launch -> launch.zero(zero.target());
            case Primitive.Repeat repeat -> launch -> launch.repeat(repeat.target());
            case Primitive.Map map -> TransposeStep.of(map, kernels).orElseGet(() -> new MapStep(map, kernels));
            case Primitive.Reduce reduce -> new ReduceStep(reduce, (Primitive.Reduce) model, kernels);
            case Primitive.Scan scan -> new ScanStep(scan, (Primitive.Scan) model, kernels);
            case Primitive.SegmentSum sum -> new SegmentSumStep(sum, (Primitive.SegmentSum) model, kernels);
            case Primitive.Histogram histogram -> new HistogramStep(histogram, kernels);
            case Primitive.TopK topK -> new TopKStep(topK, kernels);
            case Primitive.Median median -> new MedianStep(median, kernels);
            case Primitive.Gemm gemm -> ProductStep.takes(gemm) ? new ProductStep(gemm, kernels) : new GemmStep(gemm);
            case Primitive.Fft fft -> new FftStep(fft);
            case Primitive.FusedFft fft -> new FusedFftStep(fft, kernels);
            case Primitive.BlockDct dct -> new BlockDctStep(dct, kernels);
            case Primitive.Direct direct -> DirectSteps.of(direct, kernels);
            case Primitive.Equilibrate step -> new EquilibrationStep(step, kernels);
            case Primitive.LuFactor factor -> LuSteps.factor(factor, (Primitive.LuFactor) model, kernels);
            case Primitive.LuSolve solve -> LuSteps.solve(solve, kernels);
            case Primitive.TriangularSolve solve -> TriangularSteps.solve(solve, kernels);
            case Primitive.Cholesky cholesky -> CholeskySteps.byLibrary(cholesky, kernels);
            case Primitive.Qr qr -> QrSteps.of(qr, (Primitive.Qr) model, kernels);
            case Primitive.Svd svd -> SvdSteps.of(svd, (Primitive.Svd) model, kernels);
            case Primitive.Eigh eigh -> EighSteps.byLibrary(eigh);
            case Primitive.Eig eig ->
                ScratchStep.looped(
                        eig.matrices(),
                        launch -> launch.stream.libraries.eigensolver().general(launch, eig));
        };
    }

    /** Puts the work on the launch's stream. Only some of cuSOLVER's routines wait for it. */
    void enqueue(Launch launch);

    /** The same for one slice of one job's work. Slices come in their order, each in any launch on the job's frame. */
    default void enqueue(Launch launch, Slice slice) {
        enqueue(launch);
    }

    /** How it can be cut, given the time that its arithmetic and its memory traffic take. */
    default StepWork work(double nanos) {
        return new StepWork(nanos, 1, LAUNCH_NANOS);
    }

    /** How many matrices it gives a library at a time, in a loop of calls that each spread over the card. Without such a loop, 0. */
    default int matricesPerCall() {
        return 0;
    }

    /** Whether its kernels give even a lone matrix the whole card, and not one block. */
    default boolean spreadsEachMatrix() {
        return false;
    }

    /** What it expects to ask of {@link Launch#workspace}. */
    default long workspaceBytes(int jobs) {
        return 0;
    }

    /** Whether it takes milliseconds even on little data. */
    default boolean isSlow() {
        return false;
    }

    /**
     * Whether it only queues work, on memory that its frame fixes, so that {@link Replays} can record it. cuFFT's plans come and go,
     * and the libraries' factorisations may work on the host too.
     */
    default boolean isReplayable() {
        return true;
    }

    /** The cuFFT plans that are worth making before one job runs. */
    default List<Cufft.Batch> transforms() {
        return List.of();
    }
}
