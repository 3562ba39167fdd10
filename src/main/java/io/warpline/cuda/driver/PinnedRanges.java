package io.warpline.cuda.driver;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The pinned host memory that the driver has allocated. A kernel of any GPU can reach it, and may fault on any other. */
public final class PinnedRanges {
    public record Range(long start, long end) {
        public static final Range NONE = new Range(0, 0);

        public boolean holds(MemorySegment memory) {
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
    public Range nearest(MemorySegment memory) {
        Map.Entry<Long, Range> below = byStart.floorEntry(memory.address());
        return below == null ? Range.NONE : below.getValue();
    }

    public long totalBytes() {
        return byStart.values().stream()
                .mapToLong(range -> range.end() - range.start())
                .sum();
    }
}
