package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.plan.Primitive;

/** Launches {@code histogram.cu}. */
final class HistogramStep implements Step {
    private static final int THREADS = 256;

    /** Several times the bins that a block may have to clear and add up. */
    private static final long SPAN = 1 << 15;

    private final Primitive.Histogram histogram;
    private final Kernel kernel;

    HistogramStep(Primitive.Histogram histogram, KernelSource kernels) {
        this.histogram = histogram;
        this.kernel = kernels.get(KernelName.of(
                "histogram.cu",
                "histogram",
                histogram.source().dtype(),
                histogram.edges().dtype()));
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long length = histogram.source().elementCount();
        long blocks = Math.ceilDiv(length, SPAN);
        launch.kernelWith(
                        frame.address(histogram.source()),
                        frame.address(histogram.edges()),
                        frame.address(histogram.counts()),
                        length,
                        histogram.counts().elementCount(),
                        SPAN,
                        blocks)
                .launch(kernel, frame.jobs() * blocks * THREADS, THREADS);
    }
}
