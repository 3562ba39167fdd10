// Sums of segments whose bounds come with the job, in a fixed order and without atomics.
//
// The source is dense, as [outer][length][inner]. `sum_tiles` builds a pyramid over its middle axis: an entry of each
// level is the sum of FAN entries of the level below. A segment then takes its ragged ends from one level and leaves
// the whole tiles between them to the next. So however uneven the segments are, none reads more than 2 x FAN entries of
// a level, and none includes an element outside itself. A squad computes one sum.
#include "common/team.cuh"

struct Layout {
    int64 outer, length, inner;
};

template <class Total, class T>
__device__ Total add_range(Squad squad, const T* line, int64 stride, int64 start, int64 end) {
    Total total = {};
#pragma unroll 4
    for (int64 index = start + squad.member; index < end; index += squad.size) {
        total = total + convert<Total>(line[index * stride]);
    }
    return total;
}

template <class Source, class Total, int FAN, int SQUAD>
__global__ void sum_tiles(const Source* __restrict__ below, Total* __restrict__ level, Layout layout) {
    Squad squad(SQUAD);
    int64 tiles = layout.length / FAN;
    int64 task = squad.number();
    int64 outer = task / layout.inner / tiles;
    if (outer >= layout.outer) {
        return;
    }
    int64 start = task / layout.inner % tiles * FAN;
    const Source* line = below + outer * layout.length * layout.inner + task % layout.inner;
    Total total = squad.sum(add_range<Total>(squad, line, layout.inner, start, start + FAN));
    if (squad.member == 0) {
        level[task] = total;
    }
}

// What is left of a segment, in the units of a level of `length` entries.
template <int FAN>
struct Remainder {
    int64 start, end, length;

    // Adds up the ragged ends, and moves on to the next level.
    template <class Total, class T>
    __device__ Total climb(Squad squad, const T* line, Layout layout) {
        int64 first_tile = (start + FAN - 1) / FAN;
        int64 end_tile = max(first_tile, end / FAN);
        Total ends = add_range<Total>(squad, line, layout.inner, start, min(first_tile * FAN, end)) +
                     add_range<Total>(squad, line, layout.inner, end_tile * FAN, end);
        *this = {first_tile, end_tile, length / FAN};
        return ends;
    }
};

template <class Source, class Total, class Target, int FAN, int SQUAD>
__global__ void segment_sum(const Source* __restrict__ source, const Total* __restrict__ levels,
                            const int64* __restrict__ offsets, Target* __restrict__ target, int64 segments,
                            int64 outer_per_job, Layout layout) {
    Squad squad(SQUAD);
    int64 task = squad.number();
    int64 line = layout.inner == 1 ? task : task / layout.inner, inner = task - line * layout.inner;
    if (line >= layout.outer * segments) {
        return;
    }
    int64 outer = layout.outer == 1 ? 0 : line / segments,
          job = layout.outer == outer_per_job ? 0 : outer / outer_per_job;
    // Bad offsets fail their job elsewhere. Here they must only do no harm.
    const int64* bounds = offsets + job * (segments + 1) + line - outer * segments;
    int64 start = max(0LL, min(bounds[0], layout.length));
    Remainder<FAN> rest = {start, max(start, min(bounds[1], layout.length)), layout.length};

    const Source* elements = source + outer * rest.length * layout.inner + inner;
    Total total = {};
    if (rest.end - rest.start < FAN) {
        total = add_range<Total>(squad, elements, layout.inner, rest.start, rest.end);
        rest.start = rest.end;
    } else {
        total = rest.template climb<Total>(squad, elements, layout);
    }
    while (rest.start < rest.end) {
        const Total* sums = levels + outer * rest.length * layout.inner + inner;
        levels += layout.outer * rest.length * layout.inner;
        total = total + rest.template climb<Total>(squad, sums, layout);
    }
    total = squad.sum(total);
    if (squad.member == 0) {
        target[task] = convert<Target>(total);
    }
}
