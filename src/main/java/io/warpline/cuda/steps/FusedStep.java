package io.warpline.cuda.steps;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.FusedCode;
import io.warpline.plan.Primitive;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.List;

/** Calls {@code fused.cu}. */
public final class FusedStep implements Step {
    private final Primitive.Fused fused;
    private final FusedCode code;
    private final Kernel kernel;
    private final long[] nest;

    public FusedStep(Primitive.Fused fused, KernelSource kernels) {
        this.fused = fused;
        this.code = fused.code();
        this.kernel =
                kernels.get(KernelName.of("fused/fused.cu", "fused", "Program").with(code.source()));
        this.nest = KernelCall.encode(fused.items());
    }

    @Override
    public void enqueue(LaunchContext launch) {
        enqueue(launch, Slice.WHOLE);
    }

    @Override
    public StepWork work(double nanos) {
        return new StepWork(nanos, Math.ceilDiv(fused.items().count(1), code.items()), CostModel.KERNEL_NANOS);
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        Frame frame = launch.frame();
        long items = fused.items().count(frame.jobs());
        long blocks = Math.ceilDiv(items, code.items());
        List<Buffer> arrays = fused.arrays();
        long[] arguments = new long[2 + arrays.size() + fused.numbers().size()];
        int field = 0;
        arguments[field++] = slice.from(blocks);
        arguments[field++] = items;
        for (Buffer array : arrays) {
            arguments[field++] = array.equals(Buffer.NONE) ? 0 : frame.address(array);
        }
        for (long number : fused.numbers()) {
            arguments[field++] = number;
        }
        int threads = code.threads() * code.items();
        launch.kernelWith()
                .struct(arguments)
                .struct(nest)
                .enqueue(kernel, (slice.to(blocks) - slice.from(blocks)) * threads, threads, code.sharedBytes());
    }
}
