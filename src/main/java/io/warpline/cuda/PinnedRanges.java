package io.warpline.cuda;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The host memory that is pinned now. A kernel of any GPU can reach it, and faults on any other. */
final class PinnedRanges {
    record Range(long start, long end) {
        static final Range NONE = new Range(0, 0);

        boolean holds(MemorySegment memory) {
            return memory.isNative()
                    && start < end
                    && memory.address() >= start
                    && memory.address() + memory.byteSize() <= end;
        }
    }

    private final NavigableMap<Long, Range> byStart = new ConcurrentSkipListMap<>();

    void add(long address, long sizeBytes) {
        byStart.put(address, new Range(address, address + sizeBytes));
    }

    void remove(long address) {
        byStart.remove(address);
    }

    /** The only range that could hold this memory. */
    Range nearest(MemorySegment memory) {
        Map.Entry<Long, Range> below = byStart.floorEntry(memory.address());
        return below == null ? Range.NONE : below.getValue();
    }

    long totalBytes() {
        return byStart.values().stream()
                .mapToLong(range -> range.end() - range.start())
                .sum();
    }
}
