package io.warpline.cpu;

import io.warpline.device.MemorySource;
import io.warpline.device.NativeFunction;
import io.warpline.device.SystemMemory;
import java.lang.foreign.Linker;

/**
 * System memory that asks Linux for huge pages, as NumPy does. With small ones, a pass over a large tensor spends much of its time on
 * translating addresses. The kernel is free to refuse.
 */
final class HugePageMemory implements MemorySource {
    private static final long HUGE_PAGE_BYTES = 2 << 20;
    private static final int MADV_HUGEPAGE = 14;

    private final MemorySource system = new SystemMemory();
    private final NativeFunction advise =
            new NativeFunction(Linker.nativeLinker().defaultLookup(), "madvise", "i:lli");

    @Override
    public long allocate(long sizeBytes) {
        long address = system.allocate(sizeBytes);
        long first = Math.ceilDiv(address, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
        long end = (address + sizeBytes) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        if (address != 0 && first < end) {
            advise.call(first, end - first, MADV_HUGEPAGE);
        }
        return address;
    }

    @Override
    public void free(long address) {
        system.free(address);
    }
}
