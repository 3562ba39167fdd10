package io.warpline.cuda.elementwise;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.Interpreter;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.cuda.steps.TieredKernel;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.List;

/** Calls {@code map.cu}. */
public final class MapStep implements Step {
    private static final String FILE = "elementwise/map.cu";

    public static final KernelName STAND_IN = KernelName.of(
                    FILE, "interpret_map", Interpreter.ROUTINES, Interpreter.DTYPES)
            .with(Interpreter.DEFINITIONS);

    private static final int THREADS = SharedConstant.MAP_THREADS.value();
    private static final int ELEMENTS_PER_THREAD = SharedConstant.MAP_ELEMENTS_PER_THREAD.value();

    private final Primitive.Map map;
    private final int foldedAxis;
    private final TieredKernel kernel;
    private final long[] nest;

    public MapStep(Primitive.Map map, KernelSource kernels) {
        this.map = map;
        this.foldedAxis = map.nest().runAxis(1);
        DType dtype = map.target().dtype();
        KernelName own = KernelName.of(
                FILE,
                "map",
                dtype,
                map.formula().operands().size(),
                map.nest().operandsWithStride(0, foldedAxis),
                map.nest().operandsWithStride(1, foldedAxis),
                FormulaCode.TYPE);
        this.kernel = withStandIn(map, own, kernels);
        this.nest = KernelCall.encode(
                map.nest(), foldedAxis, Math.ceilDiv(map.nest().length(foldedAxis, 1), ELEMENTS_PER_THREAD));
    }

    static TieredKernel withStandIn(Primitive.Map map, KernelName own, KernelSource kernels) {
        long dtype = TieredKernel.placeOf(map.target().dtype(), DType.ALL);
        return TieredKernel.of(kernels, map.formula(), List.of(map.nest()), own, STAND_IN, dtype);
    }

    @Override
    public boolean isChainable() {
        return true;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        enqueue(launch, Slice.WHOLE);
    }

    @Override
    public StepWork work(double nanos) {
        return new StepWork(nanos, threads(1, map.nest().length(foldedAxis, 1)), CostModel.KERNEL_NANOS);
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        int jobs = launch.frame().jobs();
        long length = map.nest().length(foldedAxis, jobs);
        long spacing = Math.ceilDiv(length, ELEMENTS_PER_THREAD);
        long threads = threads(jobs, length);
        long first = slice.from(threads);
        long end = slice.to(threads);
        KernelCall call = launch.kernelWith(launch.frame().address(map.target()), first, end)
                .struct(foldedAxis, length, spacing)
                .struct(TieredKernel.bind(map.formula(), launch.frame()))
                .struct(nest);
        kernel.enqueue(call, end - first, THREADS);
    }

    /** {@code length} is that of the folded axis. */
    private long threads(int jobs, long length) {
        return map.nest().count(jobs) / length * Math.ceilDiv(length, ELEMENTS_PER_THREAD);
    }
}
