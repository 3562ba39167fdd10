package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.Walk;

/** Launches {@code copy.cu}. */
final class CopyStep implements Step {
    private final Primitive.Copy copy;
    private final Kernel kernel;
    private final Walk walk;
    private final long[] encodedWalk;

    CopyStep(Primitive.Copy copy, KernelSource kernels) {
        this.copy = copy;
        this.kernel = kernels.get(KernelName.of(
                "copy.cu", "copy", copy.source().dtype(), copy.target().dtype()));
        this.walk = Walk.overJobs(copy.source(), copy.target());
        this.encodedWalk = KernelCall.encode(walk);
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long count = walk.count(frame.jobs());
        long scaleBits = Double.doubleToRawLongBits(copy.scale());
        launch.stream
                .call
                .with(
                        frame.address(copy.source().value()),
                        frame.address(copy.target().value()),
                        count,
                        scaleBits)
                .struct(encodedWalk)
                .launchOver(kernel, count);
    }
}
