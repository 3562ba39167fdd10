// Sums of segments whose bounds come with the job, in a fixed order and without atomics.
//
// The source is dense, as [outer][length][inner], and may be read in another order along its middle axis. `sum_tiles`
// builds a pyramid over that axis: an entry of each level is the sum of FAN entries of the level below. A segment then
// takes its ragged ends from one level and leaves the whole tiles between them to the next. So however uneven the
// segments are, none reads more than 2 x FAN entries of a level, and none includes an element outside itself.
//
// A squad sums one segment of COLUMNS lines, whose reads are in flight together.
#include "common/team.cuh"

// Each job has `outer_per_job` of the outer positions, and its own offsets and order. The order may be null.
struct Layout {
    int64 outer, length, inner, outer_per_job, segments;
    const int64 *offsets, *order;

    __device__ const int64* offsets_of(int64 job) const { return offsets + job * (segments + 1); }
    __device__ const int64* order_of(int64 job) const { return order == nullptr ? nullptr : order + job * length; }
};

// `count` lines that lie `spacing` apart.
template <class T>
struct Lines {
    const T* first;
    int64 stride, spacing;
    int count;
    const int64* order;

    template <class Total, int COLUMNS>
    __device__ void add_to(Total (&totals)[COLUMNS], Squad squad, int64 start, int64 end) const {
#pragma unroll(COLUMNS == 1 ? 4 : 1)
        for (int64 index = start + squad.member; index < end; index += squad.size) {
            const T* entries = first + (order == nullptr ? index : order[index]) * stride;
#pragma unroll
            for (int column = 0; column < COLUMNS; column++) {
                totals[column] = totals[column] + convert<Total>(entries[column < count ? column * spacing : 0]);
            }
        }
    }
};

// Whether a segment has all of the positions from `start` up to `end`.
__device__ inline bool is_within_segment(const int64* offsets, int64 segments, int64 start, int64 end) {
    int64 low = 0;
    for (int64 high = segments; high - low > 1;) {
        int64 middle = (low + high) / 2;
        (offsets[middle] <= start ? low : high) = middle;
    }
    return offsets[low] <= start && offsets[low + 1] >= end;
}

// An entry of the level `below` stands for so many elements. A tile that no segment will read is not written.
template <class Source, class Total, int FAN, int SQUAD>
__global__ void sum_tiles(const Source* __restrict__ below, Total* __restrict__ level, int64 elements, Layout layout) {
    Squad squad(SQUAD);
    int64 length = layout.length / elements, tiles = length / FAN, task = squad.number();
    int64 line = task / layout.inner, outer = line / tiles, start = (line - outer * tiles) * FAN;
    int64 job = outer / layout.outer_per_job;
    if (outer >= layout.outer ||
        !is_within_segment(layout.offsets_of(job), layout.segments, start * elements, (start + FAN) * elements)) {
        return;
    }
    Lines<Source> lines = {below + outer * length * layout.inner + task - line * layout.inner, layout.inner, 0, 1,
                           elements == 1 ? layout.order_of(job) : nullptr};
    Total totals[1] = {};
    lines.add_to(totals, squad, start, start + FAN);
    Total total = squad.sum(totals[0]);
    if (squad.member == 0) {
        level[task] = total;
    }
}

// What is left of a segment, in the units of a level of `length` entries.
template <int FAN>
struct Remainder {
    int64 start, end, length;

    // Adds up the ragged ends, and moves on to the next level.
    template <class T, class Totals>
    __device__ void climb(Squad squad, Lines<T> lines, Totals& totals) {
        int64 first_tile = (start + FAN - 1) / FAN, end_tile = max(first_tile, end / FAN);
        bool has_tiles = first_tile < end_tile;
        lines.add_to(totals, squad, start, has_tiles ? first_tile * FAN : end);
        if (has_tiles) {
            lines.add_to(totals, squad, end_tile * FAN, end);
        }
        *this = {first_tile, end_tile, length / FAN};
    }
};

// The squads take so many of a job's outer and inner positions. Their other lines lie as far again along one of the
// two, or twice as far, and so on.
struct Firsts {
    int64 outer, inner, are_spaced_by_outer;
};

// The `base` may be null.
template <class Source, class Total, class Target, int FAN, int SQUAD, int COLUMNS>
__global__ void segment_sum(const Source* __restrict__ source, const Total* __restrict__ levels,
                            const Target* __restrict__ base, Target* __restrict__ target, int64 tasks, Firsts firsts,
                            Layout layout) {
    Squad squad(SQUAD);
    int64 rest_of_task = squad.number();
    if (rest_of_task >= tasks) {
        return;
    }
    auto take = [&](int64 count) {
        int64 whole = count == 1 ? rest_of_task : rest_of_task < count ? 0 : rest_of_task / count;
        int64 place = rest_of_task - whole * count;
        rest_of_task = whole;
        return place;
    };
    int64 inner = take(firsts.inner), segment = take(layout.segments), outer = take(firsts.outer), job = rest_of_task;
    int count = 1;
#pragma unroll
    for (int column = 1; column < COLUMNS; column++) {
        count += firsts.are_spaced_by_outer ? outer + column * firsts.outer < layout.outer_per_job
                                            : inner + column * firsts.inner < layout.inner;
    }
    outer += job * layout.outer_per_job;
    auto first_in = [&](int64 length) { return outer * length * layout.inner + inner; };
    auto spacing_in = [&](int64 length) {
        return firsts.are_spaced_by_outer ? firsts.outer * length * layout.inner : firsts.inner;
    };
    int64 place = first_in(layout.segments) + segment * layout.inner, spacing = spacing_in(layout.segments);
    Target bases[COLUMNS];
#pragma unroll
    for (int column = 0; column < COLUMNS; column++) {
        bases[column] = base != nullptr && column < count ? base[place + column * spacing] : Target{};
    }

    // Bad offsets fail their job elsewhere. Here they must only do no harm.
    const int64* bounds = layout.offsets_of(job) + segment;
    int64 start = max(0LL, min(bounds[0], layout.length));
    Remainder<FAN> rest = {start, max(start, min(bounds[1], layout.length)), layout.length};
    bool is_empty = rest.start == rest.end;
    Total totals[COLUMNS] = {};
    rest.climb(squad,
               Lines<Source>{source + first_in(rest.length), layout.inner, spacing_in(rest.length), count,
                             layout.order_of(job)},
               totals);
    while (rest.start < rest.end) {
        Lines<Total> sums = {levels + first_in(rest.length), layout.inner, spacing_in(rest.length), count, nullptr};
        levels += layout.outer * rest.length * layout.inner;
        rest.climb(squad, sums, totals);
    }
#pragma unroll
    for (int column = 0; column < COLUMNS; column++) {
        Total total = squad.sum(totals[column]) + convert<Total>(bases[column]);
        if (squad.member == 0 && column < count) {
            // Adding zero would lose the sign of another.
            target[place + column * spacing] = is_empty ? bases[column] : convert<Target>(total);
        }
    }
}
