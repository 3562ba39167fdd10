package io.warpline.cuda.elementwise;

import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.cuda.steps.TieredKernel;
import io.warpline.device.Frame;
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
    private final Scheme scheme;
    private final TieredKernel kernel;
    private final long[] nest;

    private LargeMapStep(Primitive.Map map, FixedNest nest, Scheme scheme, KernelSource kernels) {
        this.map = map;
        this.scheme = scheme;
        this.kernel = MapStep.withStandIn(map, scheme.kernel(), kernels);
        this.nest = nest.encode();
    }

    public static Optional<Step> of(Primitive.Map map, KernelSource kernels) {
        long positions = map.nest().count(1);
        if (positions < MIN_TILED_POSITIONS) {
            return Optional.empty();
        }
        return FixedNest.of(map.nest())
                .flatMap(nest -> Tiles.of(map, nest)
                        .or(() ->
                                positions < MIN_PACKED_POSITIONS ? Optional.empty() : Optional.of(Packs.of(map, nest)))
                        .map(scheme -> new LargeMapStep(map, nest, scheme, kernels)));
    }

    @Override
    public boolean isChainable() {
        return true;
    }

    @Override
    public StepWork work(double nanos) {
        return new StepWork(nanos, scheme.bands(), CostModel.KERNEL_NANOS);
    }

    @Override
    public void enqueue(LaunchContext launch) {
        enqueue(launch, Slice.WHOLE);
    }

    /** The stand-in takes the positions of the same bands, so one slice may have it and the next the compiled kernel. */
    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        Frame frame = launch.frame();
        long first = slice.from(scheme.bands());
        long end = slice.to(scheme.bands());
        long otherJobs = frame.jobs() - 1L;
        long target = frame.address(map.target());
        if (kernel.isCompiled()) {
            KernelCall call = scheme.describe(launch.kernelWith(target, first * scheme.blocksPerBand()))
                    .struct(TieredKernel.bind(map.formula(), frame))
                    .struct(nest);
            kernel.enqueue(
                    call, (end - first + otherJobs * scheme.bands()) * scheme.blocksPerBand() * THREADS, THREADS);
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
