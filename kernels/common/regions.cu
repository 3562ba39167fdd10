// Copies many short regions between pinned host memory and the device, in either direction.
//
// `regions` lists each region's source, target and length, and lies in pinned memory itself. A block copies up to
// REGION_SPAN_BYTES of one region.
#include "common/copy.cuh"

struct alignas(16) Region {
    const uint8* source;
    uint8* target;
    int64 size_bytes;
};

__global__ void copy_regions(const Region* regions, int64 spans_per_region) {
    // One thread reads it, since every read crosses the bus.
    __shared__ Region region;
    if (threadIdx.x == 0) {
        region = regions[blockIdx.x / spans_per_region];
    }
    __syncthreads();
    int64 start = blockIdx.x % spans_per_region * REGION_SPAN_BYTES;
    if (start >= region.size_bytes) {
        return;
    }
    const uint8* source = region.source + start;
    uint8* target = region.target + start;
    int size_bytes =
        static_cast<int>(region.size_bytes - start < REGION_SPAN_BYTES ? region.size_bytes - start : REGION_SPAN_BYTES);
    copy_span(source, target, size_bytes);
}
