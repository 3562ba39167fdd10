package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.device.MemorySource;
import java.util.HashMap;
import java.util.Map;

/** Hands out addresses that nothing may touch, and keeps count. */
public final class FakeMemory implements MemorySource {
    private final Map<Long, Long> sizes = new HashMap<>();
    private long capacityBytes;
    private long allocations;

    public FakeMemory(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    @Override
    public synchronized long allocate(long sizeBytes) {
        if (heldBytes() + sizeBytes > capacityBytes) {
            return 0;
        }
        long address = ++allocations << 40;
        sizes.put(address, sizeBytes);
        return address;
    }

    @Override
    public synchronized void free(long address) {
        assertThat(sizes.remove(address)).as("a block that is held").isNotNull();
    }

    /** As when another process takes memory, or gives it back. */
    public synchronized void resize(long bytes) {
        capacityBytes = bytes;
    }

    public synchronized long heldBytes() {
        return sizes.values().stream().mapToLong(size -> size).sum();
    }

    public synchronized long allocations() {
        return allocations;
    }
}
