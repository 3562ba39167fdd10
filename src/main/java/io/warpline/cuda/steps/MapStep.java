package io.warpline.cuda.steps;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.plan.Primitive;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;

/** Calls {@code map.cu}. */
public final class MapStep implements Step {
    private static final int ELEMENTS_PER_THREAD = 4;

    private final Primitive.Map map;
    private final int foldedAxis;
    private final Kernel kernel;
    private final long[] walk;

    public MapStep(Primitive.Map map, KernelSource kernels) {
        this.map = map;
        this.kernel = kernels.get(KernelName.of(
                "elementwise/map.cu",
                "map",
                map.target().dtype(),
                map.formula().operands().size(),
                FormulaCode.spell(map.formula())));
        this.foldedAxis = map.walk().runAxis(1);
        this.walk = KernelCall.encode(
                map.walk(), foldedAxis, Math.ceilDiv(map.walk().length(foldedAxis, 1), ELEMENTS_PER_THREAD));
    }

    @Override
    public void enqueue(LaunchContext launch) {
        enqueue(launch, Slice.WHOLE);
    }

    @Override
    public StepWork work(double nanos) {
        return new StepWork(nanos, threads(1, map.walk().length(foldedAxis, 1)), KERNEL_NANOS);
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        int jobs = launch.frame().jobs();
        long length = map.walk().length(foldedAxis, jobs);
        long spacing = Math.ceilDiv(length, ELEMENTS_PER_THREAD);
        long threads = threads(jobs, length);
        long first = slice.from(threads);
        long end = slice.to(threads);
        launch.kernelWith(launch.frame().address(map.target()), first, end)
                .struct(foldedAxis, length, spacing)
                .struct(FormulaCode.bind(map.formula(), launch.frame()))
                .struct(walk)
                .enqueueOver(kernel, end - first);
    }

    /** {@code length} is that of the folded axis. */
    private long threads(int jobs, long length) {
        return map.walk().count(jobs) / length * Math.ceilDiv(length, ELEMENTS_PER_THREAD);
    }
}
