package io.warpline.cuda.reduce;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;

/** Calls {@code histogram.cu}. */
public final class HistogramStep implements Step {
    private static final int THREADS = 256;

    /** Several times the bins that a block may have to clear and add up. */
    private static final long SPAN = 1 << 15;

    private final Primitive.Histogram histogram;
    private final Kernel kernel;

    public HistogramStep(Primitive.Histogram histogram, KernelSource kernels) {
        this.histogram = histogram;
        this.kernel = kernels.get(KernelName.of(
                "reduce/histogram.cu",
                "histogram",
                histogram.source().dtype(),
                histogram.edges().dtype()));
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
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
                .enqueue(kernel, frame.jobs() * blocks * THREADS, THREADS);
    }
}
