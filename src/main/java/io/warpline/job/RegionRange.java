package io.warpline.job;

import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;

/** Some bytes of a region that a client shares. */
public record RegionRange(String region, long offset, MemorySegment memory) {
    /** Throws a {@link Problem} unless they lie within the region. */
    static RegionRange of(Regions regions, String region, long offset, long sizeBytes) {
        MemorySegment whole = regions.find(region);
        if (offset < 0 || sizeBytes < 0 || sizeBytes > whole.byteSize() - offset) {
            throw Problem.invalid(
                    "Its %d bytes from offset %d do not lie within its region, which has %d.",
                    sizeBytes, offset, whole.byteSize());
        }
        return new RegionRange(region, offset, whole.asSlice(offset, sizeBytes));
    }

    /** {@code start} counts from its own. */
    public RegionRange slice(long start, long sizeBytes) {
        return new RegionRange(region, offset + start, memory.asSlice(start, sizeBytes));
    }
}
