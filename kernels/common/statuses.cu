// Fetches a large batch's statuses into pinned host memory: the device's half of StatusCopier.java.
//
// A block takes STATUS_SPAN of them. If all of those are fine, it writes only STATUS_FINE_SPAN, in the first one's
// place.
#include "common/copy.cuh"

static_assert(STATUS_OK == 0, "Statuses are tested many at a time, by their bits.");

// `statuses` is aligned to 16 bytes.
__global__ void copy_statuses(const uint8* statuses, uint8* target, int64 count) {
    int64 start = static_cast<int64>(blockIdx.x) * STATUS_SPAN;
    int own = static_cast<int>(count - start < STATUS_SPAN ? count - start : STATUS_SPAN);
    uint64 bits = 0;
    if (own == STATUS_SPAN) {
        const Bytes16* words = reinterpret_cast<const Bytes16*>(statuses + start);
        for (int word = threadIdx.x; word < STATUS_SPAN / sizeof(Bytes16); word += blockDim.x) {
            bits |= words[word].halves[0] | words[word].halves[1];
        }
    }
    if (__syncthreads_or(bits != 0 || own < STATUS_SPAN)) {
        copy_span(statuses + start, target + start, own);
    } else if (threadIdx.x == 0) {
        target[start] = STATUS_FINE_SPAN;
    }
}
