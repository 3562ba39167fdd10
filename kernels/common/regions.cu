// Copies many short regions between pinned host memory and the device, in either direction.
//
// `regions` lists each region's source, target and length, and lies in pinned memory itself. A block copies up to
// REGION_SPAN_BYTES of one region, in the widest words to which both of its addresses are aligned, and then the bytes
// that are left over.
#include "common/loop_nest.cuh"

struct alignas(16) Region {
    const uint8* source;
    uint8* target;
    int64 size_bytes;
};

struct alignas(16) Bytes16 {
    uint64 halves[2];
};

template <class Word>
__device__ void copy_span(const uint8* source, uint8* target, int size_bytes) {
    constexpr int WIDTH = sizeof(Word);
    int words = size_bytes / WIDTH;
    for (int word = threadIdx.x; word < words; word += blockDim.x) {
        reinterpret_cast<Word*>(target)[word] = reinterpret_cast<const Word*>(source)[word];
    }
    for (int byte = words * WIDTH + threadIdx.x; byte < size_bytes; byte += blockDim.x) {
        target[byte] = source[byte];
    }
}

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
    uint64 both = reinterpret_cast<uint64>(source) | reinterpret_cast<uint64>(target);
    if (both % sizeof(Bytes16) == 0) {
        copy_span<Bytes16>(source, target, size_bytes);
    } else if (both % sizeof(uint32) == 0) {
        copy_span<uint32>(source, target, size_bytes);
    } else {
        copy_span<uint8>(source, target, size_bytes);
    }
}
