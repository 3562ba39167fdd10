package io.warpline.engine.memory;

import io.warpline.device.MemorySource;
import io.warpline.device.SystemMemory;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.lang.foreign.MemorySegment;

/** The host's room for a stored output, allocated only if it is needed. It is not pinned, which would stall the GPU. */
final class ScratchBuffer implements SharedTensor.Backing {
    private static final MemorySource SYSTEM = new SystemMemory();

    private final long sizeBytes;
    private final Runnable giveBack;
    private volatile long address;

    ScratchBuffer(long sizeBytes, Runnable giveBack) {
        this.sizeBytes = sizeBytes;
        this.giveBack = giveBack;
    }

    @Override
    public synchronized MemorySegment segment() {
        if (address == 0) {
            address = SYSTEM.allocate(Math.max(sizeBytes, 1));
        }
        if (address == 0) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "The system has no room for %s now. Try again shortly.",
                    ByteSizes.describe(sizeBytes));
        }
        return MemorySegment.ofAddress(address).reinterpret(sizeBytes);
    }

    /** Freeing gigabytes takes a while. */
    @Override
    public void release() {
        giveBack.run();
        if (address != 0) {
            Thread.startVirtualThread(() -> SYSTEM.free(address));
        }
    }
}
