package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.Value;
import io.warpline.tensor.DType;

/** Factorises with cuBLAS's batched routine, or with cuSOLVER where one matrix can keep the card busy. */
final class LuFactorStep implements Step {
    static final String SUPPORT = "lu_support.cu";

    private static final int MIN_LOOPED_ORDER = 512;
    private static final int MIN_LOOPED_ORDER_ALONE = 128;

    private final Primitive.LuFactor factor;
    private final Kernel screen;
    private final Kernel fillAddresses;
    private final Kernel settle;

    LuFactorStep(Primitive.LuFactor factor, KernelSource kernels) {
        this.factor = factor;
        this.screen =
                kernels.get(KernelName.of(SUPPORT, "screen", factor.matrices().dtype()));
        this.fillAddresses = kernels.get(KernelName.of(SUPPORT, "fill_addresses"));
        this.settle = kernels.get(KernelName.of(SUPPORT, "settle"));
    }

    /** Whether the matrices go to cuSOLVER one at a time. It depends on one job's shape, not on the launch. */
    static boolean isLooped(Primitive.LuFactor factor) {
        return factor.order() >= (factor.status().elementCount() == 1 ? MIN_LOOPED_ORDER_ALONE : MIN_LOOPED_ORDER);
    }

    /** An {@code info} for each matrix, then either cuSOLVER's scratch or each matrix's address. */
    @Override
    public long workspaceBytes(int jobs) {
        long count = factor.status().elementCount();
        long scratchBytes = isLooped(factor) ? factor.matrices().sizeBytes() / count : count * jobs * Long.BYTES;
        return Frame.align(count * jobs * Integer.BYTES) + scratchBytes;
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long status = frame.address(factor.status());
        long elements = frame.elementCount(factor.matrices());
        launch.zero(factor.status());
        launch.stream
                .call
                .with(frame.address(factor.matrices()), status, elements, factor.matrixElements())
                .launchOver(screen, elements);

        long info = isLooped(factor) ? oneByOne(launch) : batched(launch);

        long pivots = frame.elementCount(factor.pivots());
        launch.stream
                .call
                .with(frame.address(factor.pivots()), info, status, pivots, factor.order())
                .launchOver(settle, pivots);
    }

    /** Returns the address of the {@code info} array. */
    private long oneByOne(Launch launch) {
        Frame frame = launch.frame;
        Cusolver cusolver = launch.stream.libraries.cusolver();
        DType dtype = factor.matrices().dtype();
        long infoBytes = Frame.align(frame.sizeBytes(factor.status()));
        long info = launch.workspace(infoBytes
                + cusolver.factorWorkspaceBytes(
                        launch.stream.cusolver, dtype, factor.order(), frame.address(factor.matrices())));
        for (long item = 0; item < frame.elementCount(factor.status()); item++) {
            cusolver.factorise(
                    launch.stream.cusolver,
                    dtype,
                    factor.order(),
                    frame.address(factor.matrices(), item * factor.matrixElements()),
                    info + infoBytes,
                    frame.address(factor.pivots(), item * factor.order()),
                    info + item * Integer.BYTES);
        }
        return info;
    }

    /** Returns the address of the {@code info} array. */
    private long batched(Launch launch) {
        Frame frame = launch.frame;
        long count = frame.elementCount(factor.status());
        long info = launch.workspace(workspaceBytes(frame.jobs()));
        long addresses = info + Frame.align(frame.sizeBytes(factor.status()));
        listAddresses(launch, fillAddresses, addresses, factor.matrices(), count);
        for (long done = 0; done < count; done += Cublas.MAX_BATCH) {
            launch.stream
                    .libraries
                    .cublas()
                    .factorise(
                            launch.stream.cublas,
                            factor.matrices().dtype(),
                            factor.order(),
                            addresses + done * Long.BYTES,
                            frame.address(factor.pivots(), done * factor.order()),
                            info + done * Integer.BYTES,
                            (int) Math.min(Cublas.MAX_BATCH, count - done));
        }
        return info;
    }

    /** Writes at {@code addresses} where each of the {@code count} matrices of a value starts. */
    static void listAddresses(Launch launch, Kernel fillAddresses, long addresses, Value matrices, long count) {
        launch.stream
                .call
                .with(addresses, count, launch.frame.address(matrices), launch.frame.sizeBytes(matrices) / count)
                .launchOver(fillAddresses, count);
    }
}
