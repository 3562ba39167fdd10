// A large map, whose threads each take STEPS packs of WIDTH adjacent positions. See map.cu.
//
// An operand in PACKED has a pack's elements side by side and aligned, so one access moves them all. One in FIXED has
// the same element for all of them, and any other is read element by element. If the packs lie IN_ROWS, none crosses
// the end of the last axis, and a thread finds its place once for each. An operand in FLAT lies in the order of the
// positions, and needs no finding.
#include "common/fixed_nest.cuh"
#include "common/overlap.cuh"
#include "elementwise/formula.cuh"
#include "elementwise/wanted.cuh"

// `count` has one job's positions, and `blocks` the blocks that take them. Only the first `aligned_jobs` keep their
// packs aligned.
struct Packing {
    FastDivisor blocks;
    int64 count, aligned_jobs;
};

// The target is the last of the OPERANDS.
template <class Target, int OPERANDS, int RANK, int WIDTH, int STEPS, bool IN_ROWS, unsigned FLAT, unsigned PACKED,
          unsigned FIXED, class Formula>
__global__ void __launch_bounds__(MAP_THREADS)
    packed_map(Target* target, int64 first_block, Wanted wanted, const __grid_constant__ Packing packing,
               const __grid_constant__ Bindings bound, const __grid_constant__ FixedNest<OPERANDS, RANK> nest) {
    constexpr int TARGET = OPERANDS - 1, SPAN = MAP_THREADS * WIDTH * STEPS;
    int job = static_cast<int>(first_block) + blockIdx.x;
    int first = packing.blocks.divide(job) * SPAN, size = min(SPAN, static_cast<int>(packing.count) - first);
    auto start = nest.start(job);
    await_earlier_kernel();
    if (wanted.excludes(job, first)) {
        return;
    }
    if (size < SPAN || job >= packing.aligned_jobs) {
#pragma unroll 1
        for (int index = threadIdx.x; index < size; index += MAP_THREADS) {
            auto offsets = nest.moved(start, first + index);
            target[offsets.of[TARGET]] = term::settle(evaluate<Formula>(bound, offsets.of));
        }
        return;
    }

    auto offsets_of = [&](int step, int lane) {
        int pack = first + (step * MAP_THREADS + threadIdx.x) * WIDTH;
        auto offsets = nest.moved(start, IN_ROWS ? pack : pack + lane);
#pragma unroll
        for (int operand = 0; operand < OPERANDS; operand++) {
            if (PACKED >> operand & 1) {
                // The mask changes nothing, but shows the compiler which work the lanes have in common.
                offsets.of[operand] =
                    (FLAT >> operand & 1 ? start.of[operand] + pack : offsets.of[operand]) & -WIDTH | lane;
            } else if (FLAT >> operand & 1) {
                offsets.of[operand] = start.of[operand] + pack + lane;
            } else if (FIXED >> operand & 1) {
                offsets.of[operand] = IN_ROWS && RANK > 1 ? offsets.of[operand] : start.of[operand];
            } else if (IN_ROWS) {
                offsets.of[operand] += lane * nest.axes[RANK - 1].stride[operand];
            }
        }
        return offsets;
    };
    typename Formula::template Loaded<WIDTH> loaded[STEPS];
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        loaded[step].each([&](auto operand, auto& elements) {
            constexpr int PLACE = decltype(operand)::PLACE;
            if constexpr (PACKED >> PLACE & 1) {
                elements = load_words<WIDTH>(operand.start(bound) + offsets_of(step, 0).of[PLACE]);
            } else {
#pragma unroll
                for (int lane = 0; lane < WIDTH; lane++) {
                    elements.of[lane] = operand.start(bound)[offsets_of(step, lane).of[PLACE]];
                }
            }
        });
    }
    Bindings held = bound.in_registers();
    // Nothing is written until all is computed, so that the reads of lookups are in flight together.
    decltype(evaluate<Formula>(bound, start.of)) results[STEPS][WIDTH];
#pragma unroll
    for (int index = 0; index < STEPS * WIDTH; index++) {
        int step = index / WIDTH, lane = index % WIDTH;
        auto offsets = offsets_of(step, lane);
        results[step][lane] = Formula::at(held, offsets.of, loaded[step].at(lane));
    }
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        Pack<Target, WIDTH> pack;
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++) {
            pack.of[lane] = term::settle(results[step][lane]);
        }
        store_words(target + offsets_of(step, 0).of[TARGET], pack);
    }
}
