// target[i] = scale * source[i], converted to the target's type, over any strides.
//
// This one kernel casts, transposes, broadcasts, crops and scales. Each thread moves one element. The walk follows
// the target's order, so writes are coalesced. Source and target may be the same view.
#include "walk.cuh"

template <class Source, class Target>
__global__ void copy(const Source* source, Target* target, int64 count, double scale,
                     const __grid_constant__ Walk<2> walk) {
    int64 index = global_thread();
    if (index >= count) {
        return;
    }
    auto offsets = walk.locate(index);
    Source value = source[offsets.of[0]];
    if (scale == 1) {
        target[offsets.of[1]] = convert<Target>(value);
    } else {
        target[offsets.of[1]] = convert<Target>(complex128{real_part(value) * scale, imaginary_part(value) * scale});
    }
}
