package io.warpline.cuda;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.elementwise.LargeMapStep;
import io.warpline.cuda.elementwise.MapStep;
import io.warpline.cuda.linalg.BatchStep;
import io.warpline.cuda.linalg.CholeskySteps;
import io.warpline.cuda.linalg.DirectSteps;
import io.warpline.cuda.linalg.EigSteps;
import io.warpline.cuda.linalg.EighSteps;
import io.warpline.cuda.linalg.EquilibrationStep;
import io.warpline.cuda.linalg.LuSteps;
import io.warpline.cuda.linalg.QrSteps;
import io.warpline.cuda.linalg.Substitutions;
import io.warpline.cuda.linalg.SvdSteps;
import io.warpline.cuda.linalg.TridiagonalStep;
import io.warpline.cuda.products.GemmStep;
import io.warpline.cuda.products.ProductStep;
import io.warpline.cuda.products.SparseProductStep;
import io.warpline.cuda.reduce.BinSumsStep;
import io.warpline.cuda.reduce.HistogramStep;
import io.warpline.cuda.reduce.ReduceStep;
import io.warpline.cuda.reduce.ScanStep;
import io.warpline.cuda.reduce.SegmentSumStep;
import io.warpline.cuda.reduce.TopKStep;
import io.warpline.cuda.signal.BlockDctStep;
import io.warpline.cuda.signal.FftStep;
import io.warpline.cuda.signal.MedianStep;
import io.warpline.cuda.signal.PolyphaseStep;
import io.warpline.cuda.signal.RecursionStep;
import io.warpline.cuda.signal.RingRecursionStep;
import io.warpline.cuda.sort.CompactStep;
import io.warpline.cuda.sort.DistinctScatterStep;
import io.warpline.cuda.sort.MergeSortStep;
import io.warpline.cuda.sort.RadixSortStep;
import io.warpline.cuda.sort.ScatterStep;
import io.warpline.cuda.sort.SearchStep;
import io.warpline.cuda.steps.FusedStep;
import io.warpline.cuda.steps.LoopTestStep;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Primitive;
import io.warpline.work.Batch;
import java.util.List;

/** Chooses the step that runs each primitive. */
final class Steps {
    /** The kernels on which any formula can run. They are prepared when a GPU is opened. */
    static final List<KernelName> STAND_INS =
            List.of(MapStep.STAND_IN, ReduceStep.STAND_IN, ReduceStep.STAND_IN_FOR_PARTS);

    private Steps() {}

    /** {@code model} is the primitive of the same kind whose shape chooses the method. */
    static Step of(Primitive primitive, Primitive model, Step.KernelSource kernels) {
        Step step = methodOf(primitive, model, kernels);
        return Batch.of(primitive)
                .<Step>map(batch -> new BatchStep(primitive, batch, step))
                .orElse(step);
    }

    private static Step methodOf(Primitive primitive, Primitive model, Step.KernelSource kernels) {
        return switch (primitive) {
            case Primitive.Zero zero -> launch -> launch.zero(zero.target());
            case Primitive.Repeat repeat -> launch -> launch.repeat(repeat.target());
            case Primitive.LoopTest test -> new LoopTestStep(test, kernels);
            case Primitive.Map map -> LargeMapStep.of(map, kernels);
            case Primitive.Prefix prefix -> LargeMapStep.of(prefix, kernels);
            case Primitive.Reduce reduce -> new ReduceStep(reduce, (Primitive.Reduce) model, kernels);
            case Primitive.Scan scan -> new ScanStep(scan, (Primitive.Scan) model, kernels);
            case Primitive.SegmentSum sum -> new SegmentSumStep(sum, (Primitive.SegmentSum) model, kernels);
            case Primitive.Histogram histogram -> new HistogramStep(histogram, kernels);
            case Primitive.BinSums sums -> new BinSumsStep(sums, kernels);
            case Primitive.TopK topK -> new TopKStep(topK, kernels);
            case Primitive.Sort sort ->
                MergeSortStep.takes(sort) ? new MergeSortStep(sort, kernels) : new RadixSortStep(sort, kernels);
            case Primitive.Search search -> new SearchStep(search, kernels);
            case Primitive.Scatter scatter ->
                scatter.areDistinct() ? new DistinctScatterStep(scatter, kernels) : new ScatterStep(scatter, kernels);
            case Primitive.Compact compact -> new CompactStep(compact, kernels);
            case Primitive.Median median -> new MedianStep(median, kernels);
            case Primitive.Recursion filter ->
                RecursionStep.takes(filter)
                        ? new RecursionStep(filter, (Primitive.Recursion) model, kernels)
                        : new RingRecursionStep(filter, kernels);
            case Primitive.Polyphase filter -> new PolyphaseStep(filter, (Primitive.Polyphase) model, kernels);
            case Primitive.SparseProduct product ->
                new SparseProductStep(product, (Primitive.SparseProduct) model, kernels);
            case Primitive.TridiagonalSolve solve ->
                new TridiagonalStep(solve, (Primitive.TridiagonalSolve) model, kernels);
            case Primitive.Gemm gemm -> ProductStep.takes(gemm) ? new ProductStep(gemm, kernels) : new GemmStep(gemm);
            case Primitive.Fft fft -> new FftStep(fft);
            case Primitive.Fused fused -> new FusedStep(fused, kernels);
            case Primitive.BlockDct dct -> new BlockDctStep(dct, kernels);
            case Primitive.Direct direct -> DirectSteps.of(direct, kernels);
            case Primitive.Equilibrate scaling -> new EquilibrationStep(scaling, kernels);
            case Primitive.LuFactor factor -> LuSteps.of(factor, (Primitive.LuFactor) model, kernels);
            case Primitive.LuSolve solve -> Substitutions.of(solve, (Primitive.LuSolve) model, kernels);
            case Primitive.TriangularSolve solve -> Substitutions.of(solve, (Primitive.TriangularSolve) model, kernels);
            case Primitive.Cholesky cholesky -> CholeskySteps.byLibrary(cholesky, (Primitive.Cholesky) model, kernels);
            case Primitive.Qr qr -> QrSteps.of(qr, (Primitive.Qr) model, kernels);
            case Primitive.Svd svd -> SvdSteps.of(svd, (Primitive.Svd) model, kernels);
            case Primitive.Eigh eigh -> EighSteps.of(eigh, (Primitive.Eigh) model, kernels);
            case Primitive.Eig eig -> EigSteps.of(eig, (Primitive.Eig) model, kernels);
        };
    }
}
