package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.View;

/** Launches {@code median.cu}. */
final class MedianStep implements Step {
    private final Primitive.Median median;
    private final Kernel kernel;

    MedianStep(Primitive.Median median, KernelSource kernels) {
        this.median = median;
        this.kernel =
                kernels.get(KernelName.of("median.cu", "median", median.images().dtype(), median.size()));
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        View images = median.images();
        long count = frame.elementCount(median.target());
        launch.kernelWith(
                        frame.address(images.value()),
                        frame.address(median.target()),
                        count,
                        images.length(-2),
                        images.length(-1))
                .launchOver(kernel, count);
    }
}
