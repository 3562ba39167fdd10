package io.warpline.job;

import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Collects the ranges of shared memory that one job reads and writes. */
public final class RegionUses {
    private record Use(long start, long end, boolean isWritten) {}

    private final Regions regions;
    private final List<Use> uses = new ArrayList<>();

    public RegionUses(Regions regions) {
        this.regions = regions;
    }

    /** Throws a {@link Problem} unless the job may name these bytes. */
    public RegionRange read(String region, long offset, long sizeBytes) {
        return use(RegionRange.of(regions, region, offset, sizeBytes), false);
    }

    /** Likewise. */
    public RegionRange write(String region, long offset, long sizeBytes) {
        return use(RegionRange.of(regions, region, offset, sizeBytes), true);
    }

    boolean isEmpty() {
        return uses.isEmpty();
    }

    /** A job's first outputs arrive while its last inputs have yet to be read. */
    void requireNoOverlap() {
        uses.sort(Comparator.comparingLong(Use::start));
        long end = 0;
        long writtenEnd = 0;
        for (Use use : uses) {
            if (use.start() < (use.isWritten() ? end : writtenEnd)) {
                throw Problem.invalid(
                        "The field 'into' names bytes that an input or another output has too. Give each output its own.");
            }
            end = Math.max(end, use.end());
            writtenEnd = use.isWritten() ? use.end() : writtenEnd;
        }
    }

    private RegionRange use(RegionRange range, boolean isWritten) {
        MemorySegment memory = range.memory();
        if (memory.byteSize() > 0) {
            uses.add(new Use(memory.address(), memory.address() + memory.byteSize(), isWritten));
        }
        return range;
    }
}
