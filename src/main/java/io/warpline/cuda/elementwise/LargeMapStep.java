package io.warpline.cuda.elementwise;

import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.cuda.steps.TieredKernel;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.Optional;

/** A map that is large enough for a kernel that is compiled for its layout. */
public final class LargeMapStep implements Step {
    /** A smaller map takes no longer than starting a kernel does, and {@link MapStep} has far fewer to compile. */
    private static final long MIN_TILED_POSITIONS = 1 << 16;

    private static final long MIN_PACKED_POSITIONS = 1 << 19;

    private static final int THREADS = SharedConstant.MAP_THREADS.value();

    private final Primitive.Map map;

    /** {@link Buffer#NONE} if all the positions are. */
    private final Buffer wanted;

    private final long runLength;
    private final Scheme scheme;
    private final TieredKernel kernel;
    private final long[] nest;
    private final long bands;
    private final long blocksPerBand;
    private final long[] layout;

    private LargeMapStep(
            Primitive.Map map, Buffer wanted, long runLength, FixedNest nest, Scheme scheme, KernelSource kernels) {
        this.map = map;
        this.wanted = wanted;
        this.runLength = runLength;
        this.scheme = scheme;
        this.kernel = MapStep.withStandIn(map, scheme.kernel(), kernels);
        this.nest = nest.encode();
        this.bands = scheme.bands();
        this.blocksPerBand = scheme.blocksPerBand();
        this.layout = scheme.layout();
    }

    /** A {@link MapStep} if it is small, or has no such kernel. */
    public static Step of(Primitive.Map map, KernelSource kernels) {
        return of(map, Buffer.NONE, 0, kernels);
    }

    /** The same. A {@link MapStep} also computes the positions that are not wanted. */
    public static Step of(Primitive.Prefix prefix, KernelSource kernels) {
        return of(prefix.map(), prefix.wanted(), prefix.runLength(), kernels);
    }

    private static Step of(Primitive.Map map, Buffer wanted, long runLength, KernelSource kernels) {
        long positions = map.nest().count(1);
        return Optional.of(map.nest())
                .filter(_ -> positions >= MIN_TILED_POSITIONS)
                .flatMap(FixedNest::of)
                .flatMap(nest -> Tiles.of(map, nest)
                        .or(() ->
                                positions < MIN_PACKED_POSITIONS ? Optional.empty() : Optional.of(Packs.of(map, nest)))
                        .<Step>map(scheme -> new LargeMapStep(map, wanted, runLength, nest, scheme, kernels)))
                .orElseGet(() -> new MapStep(map, kernels));
    }

    @Override
    public boolean isChainable() {
        return true;
    }

    @Override
    public StepWork work(double nanos) {
        return new StepWork(nanos, bands, CostModel.KERNEL_NANOS);
    }

    @Override
    public void enqueue(LaunchContext launch) {
        enqueue(launch, Slice.WHOLE);
    }

    /** The stand-in takes the positions of the same bands, so one slice may have it and the next the compiled kernel. */
    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        Frame frame = launch.frame();
        long first = slice.from(bands);
        long end = slice.to(bands);
        long otherJobs = frame.jobs() - 1L;
        long target = frame.address(map.target());
        if (kernel.isCompiled()) {
            KernelCall call = launch.kernelWith(target, first * blocksPerBand)
                    .struct(frame.addressOrNull(wanted), wanted.jobStride(), runLength)
                    .struct(layout)
                    .struct(TieredKernel.bind(map.formula(), frame))
                    .struct(nest);
            kernel.enqueue(call, (end - first + otherJobs * bands) * blocksPerBand * THREADS, THREADS);
            return;
        }
        long from = scheme.positionOf(first);
        long to = scheme.positionOf(end) + otherJobs * map.nest().count(1);
        long length = map.nest().length(0, frame.jobs());
        KernelCall call = launch.kernelWith(target, from, to)
                .struct(0, length, length)
                .struct(TieredKernel.bind(map.formula(), frame))
                .struct(KernelCall.encode(map.nest()));
        kernel.enqueueStandIn(call, to - from, THREADS);
    }
}
