package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

/** Launches {@code block_dct.cu}. */
final class BlockDctStep implements Step {
    private static final int THREADS = 256;

    private final Primitive.BlockDct dct;
    private final Kernel kernel;
    private final long[] basis;

    BlockDctStep(Primitive.BlockDct dct, KernelSource kernels) {
        DType dtype = dct.source().dtype();
        this.dct = dct;
        this.kernel = kernels.get(KernelName.of("block_dct.cu", "block_dct", dtype));
        this.basis = new long[dct.basis().size() * dtype.sizeBytes() / Long.BYTES];
        for (int index = 0; index < dct.basis().size(); index++) {
            Elements.put(MemorySegment.ofArray(basis), dtype, index, dct.basis().get(index), 0);
        }
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long count = frame.elementCount(dct.source());
        launch.kernelWith(frame.address(dct.source()), frame.address(dct.target()), count)
                .struct(basis)
                .launch(kernel, count / Primitive.BlockDct.SIDE, THREADS);
    }
}
