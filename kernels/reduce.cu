// One pass of a sum over any axes, in a fixed order and without atomics.
//
// `kept` finds the first element of each output, and `reduced` the `length` elements that add up to it. Those are cut
// into parts of `span`, and each (part, output) is a task for `group` threads: thread m adds elements m, m + group, ...
// of the part, and a tree in shared memory joins the threads' totals. Task totals are written as [part][output], so a
// sum of several parts ends with another pass over them.
//
// The order of the additions depends only on `length`, `span` and `group`, which the host derives from one job's
// shape. `across` changes only which threads are neighbours: those of adjacent outputs, for a sum down columns, or
// those of adjacent elements, for a sum along rows. Either way a warp reads adjacent memory.
#include "walk.cuh"

constexpr int REDUCE_THREADS = 256;

// Totals kept apart by each thread, so that as many loads are in flight.
constexpr int CHAINS = 4;

template <class Total, class Source, class Locate>
__device__ Total add_up(const Source* elements, int64 first, int64 end, int step, Locate locate) {
    Total totals[CHAINS] = {};
    int64 index = first;
    for (; index + (CHAINS - 1) * step < end; index += CHAINS * step) {
#pragma unroll
        for (int chain = 0; chain < CHAINS; chain++) {
            totals[chain] = totals[chain] + convert<Total>(elements[locate(index + chain * step)]);
        }
    }
    for (; index < end; index += step) {
        totals[0] = totals[0] + convert<Total>(elements[locate(index)]);
    }
    return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

template <class Source, class Total, class Target>
__global__ void __launch_bounds__(REDUCE_THREADS)
    reduce(const Source* __restrict__ source, Target* __restrict__ target, int64 outputs, int64 tasks, int64 length,
           int64 span, int64 group_size, int64 across, const __grid_constant__ Walk<1> kept,
           const __grid_constant__ Walk<1> reduced) {
    __shared__ Total totals[REDUCE_THREADS];
    int group = static_cast<int>(group_size);
    int tasks_per_block = REDUCE_THREADS / group;
    int slot = across ? threadIdx.x % tasks_per_block : threadIdx.x / group;
    int member = across ? threadIdx.x / tasks_per_block : threadIdx.x % group;
    int64 task = static_cast<int64>(blockIdx.x) * tasks_per_block + slot;

    Total total = {};
    if (task < tasks) {
        const Source* elements = source + kept.locate(task % outputs).of[0];
        int64 start = task / outputs * span;
        int64 end = min(start + span, length);
        if (reduced.rank == 1) {
            int64 stride = reduced.axes[0].stride[0];
            total = add_up<Total>(elements, start + member, end, group, [=](int64 i) { return i * stride; });
        } else {
            total =
                add_up<Total>(elements, start + member, end, group, [&](int64 i) { return reduced.locate(i).of[0]; });
        }
    }

    int member_spacing = across ? tasks_per_block : 1;
    for (int half = group / 2; half > 0; half /= 2) {
        if (member >= half && member < 2 * half) {
            totals[threadIdx.x] = total;
        }
        __syncthreads();
        if (member < half) {
            total = total + totals[threadIdx.x + half * member_spacing];
        }
    }
    if (member == 0 && task < tasks) {
        target[task] = convert<Target>(total);
    }
}
