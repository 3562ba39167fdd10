package io.warpline.cuda.reduce;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.util.List;

/** Calls {@code bin_sums.cu}. A block is one warp, so that a multiprocessor holds as many as it has room for the bins of. */
public final class BinSumsStep extends GridStep {
    private final Primitive.BinSums sums;
    private final Kernel kernel;

    public BinSumsStep(Primitive.BinSums sums, KernelSource kernels) {
        this.sums = sums;
        this.kernel = kernels.get(
                KernelName.of("reduce/bin_sums.cu", "bin_sums", sums.weights().dtype()));
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        return List.of(new Grid(kernel, frame.jobs() * sums.parts(), KernelCall.WARP)
                .sharing(sums.bins() * Double.BYTES)
                .with(
                        frame.address(sums.keys()),
                        frame.address(sums.weights()),
                        frame.address(sums.sums()),
                        sums.keys().elementCount(),
                        sums.parts(),
                        sums.span(),
                        sums.bins()));
    }
}
