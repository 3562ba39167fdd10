// Finds the state in which each chunk of `recursion.cu` starts, from the state that each would end in from zero.
//
// Without input, a sample multiplies the state by a matrix A. So if a chunk starts in s, and ends in e from zero, the
// next starts in M s + e, where M is A to the power of the span. CARRY_FAN chunks make one item of the next level,
// which has the same rule with a higher power. `carry` first rises through the levels to find each item's e, and then
// descends and replaces each e by the item's start. A squad walks through one group of items, with a member for each
// row of M.
//
// In a narrow filter, M has huge entries whose products with a state nearly cancel, and the filter would amplify what
// rounding left of them. So M and its products are twofold numbers. Squaring a matrix with entries of size g still
// loses g squared of their precision, so only a tame one is squared. If a power on the way to the first level's is not
// tame, that level's is found one sample at a time. If a later one is not, the levels end early, and one squad walks
// through all the items of the top one. That is slower but as accurate, and it keeps the powers of an unstable filter
// finite.
//
// A matrix is column-major. No section's state depends on a later one's, and those entries are never multiplied.
#include "common/team.cuh"
#include "signal/twofold.cuh"

// Its square times the precision of a twofold number is that of a double.
constexpr double LARGEST_TAME_ENTRY = 1 << 26;

// One column of A: the state that follows the one with a single 1.
template <class Number>
__device__ void step_from_unit(const Number* sections, int order, int states, int unit, TwofoldOf<Number>* column) {
    auto state_at = [&](int index) { return twofold(convert<Number>(index == unit ? 1.0 : 0.0)); };
    TwofoldOf<Number> x{};
    for (int first = 0; first < states; first += order, sections += 2 * (order + 1)) {
        auto y = settled(plus_product(state_at(first), twofold(sections[0]), x));
        for (int k = 1; k <= order; k++) {
            auto fed = plus_product(k < order ? state_at(first + k) : TwofoldOf<Number>{}, twofold(sections[k]), x);
            column[first + k - 1] = settled(minus_product(fed, twofold(sections[order + 1 + k]), y));
        }
        x = y;
    }
}

// A block finds one job's matrices, with a thread for each entry: M for each level up to its `top`, and after all the
// levels, A.
template <class Number>
__global__ void __launch_bounds__(WARP* WARP)
    find_powers(int64 first_block, const Number* __restrict__ sections, TwofoldOf<Number>* matrices, int64* tops,
                int64 sections_stride, int64 section_order, int64 state_count, int64 span, int64 levels) {
    using Entry = TwofoldOf<Number>;
    __shared__ Entry power[WARP * WARP];
    int order = static_cast<int>(section_order), states = static_cast<int>(state_count), entries = states * states;
    int64 job = first_block + blockIdx.x;
    matrices += job * (levels + 1) * entries;
    Entry* one_step = matrices + levels * entries;
    int entry = threadIdx.x, row = entry % states, column = entry / states;
    bool has_entry = entry < entries;
    int first = column / order * order, end = (row / order + 1) * order;

    auto restart = [&] {
        __syncthreads();
        power[entry] = has_entry ? one_step[entry] : Entry{};
        __syncthreads();
    };
    auto multiply_by = [&](const Entry* left) {
        Entry sum{};
        for (int k = first; k < end; k++) {
            sum = plus_product(sum, left[k * states + row], power[column * states + k]);
        }
        __syncthreads();
        power[entry] = settled(sum);
        __syncthreads();
    };
    // Between two sections, a large entry may only mean that their states are in different units.
    auto raise_to = [&](int64 exponent) {
        for (; exponent > 1; exponent /= 2) {
            Number own = rounded(power[entry]);
            if (__syncthreads_or(!is_finite(own) || (end - first == order && larger_part(own) > LARGEST_TAME_ENTRY))) {
                return false;
            }
            multiply_by(power);
        }
        return true;
    };

    if (entry < states) {
        step_from_unit(sections + job * sections_stride, order, states, entry, one_step + entry * states);
    }
    restart();
    if (!raise_to(span)) {
        restart();
        for (int64 sample = 1; sample < span; sample++) {
            multiply_by(one_step);
        }
    }
    int level = 0;
    do {
        if (has_entry) {
            matrices[level * entries + entry] = power[entry];
        }
        level++;
    } while (level < levels && raise_to(CARRY_FAN));
    if (entry == 0) {
        tops[job] = level - 1;
    }
}

// One level, on the way up or down. A line has `count` items, and `groups` in the level `above`.
template <class Number>
__global__ void __launch_bounds__(CARRY_THREADS)
    carry(int64 first_block, const TwofoldOf<Number>* __restrict__ matrices, const int64* __restrict__ tops,
          const Number* __restrict__ starts, Number* __restrict__ items, Number* __restrict__ above,
          int64 starts_stride, int64 order, int64 state_count, int64 squad_size, int64 levels, int64 level,
          int64 is_rising, int64 lines, int64 count, int64 groups, int64 tasks) {
    Squad squad(squad_size);
    int64 task = (first_block * CARRY_THREADS + global_thread()) / squad.size;
    if (task >= tasks) {
        return;
    }
    int64 line = task / groups, job = line / lines, first = (task - line * groups) * CARRY_FAN;
    bool is_top = level == tops[job];
    if (level > tops[job] || (is_top && (is_rising || first > 0))) {
        return;
    }
    int states = static_cast<int>(state_count), row = min(squad.member, states - 1);
    int reach = static_cast<int>((row / order + 1) * order);
    bool has_row = squad.member < states;
    const TwofoldOf<Number>* matrix = matrices + (job * (levels + 1) + level) * states * states + row;
    items += line * count * states + row;
    auto item_at = [&](int64 item) { return has_row && item < count ? items[item * states] : Number{}; };

    Number state = is_rising ? Number{}
                   : is_top  ? starts[job * starts_stride + (line - job * lines) * states + row]
                             : above[task * states + row];
    Number next = item_at(first);
    for (int64 item = first, end = is_top ? count : min(first + CARRY_FAN, count); item < end; item++) {
        auto sum = twofold(next);
        next = item_at(item + 1 < end ? item + 1 : count);
        if (has_row && !is_rising) {
            items[item * states] = state;
        }
#pragma unroll 4
        for (int k = 0; k < states; k++) {
            Number other = squad.from(k, state);
            auto more = plus_product(sum, matrix[k * states], twofold(other));
            // A filter at rest stays at rest, even if its matrix has overflowed.
            sum = k < reach && !(other == Number{}) ? more : sum;
        }
        state = rounded(sum);
    }
    if (has_row && is_rising) {
        above[task * states + row] = state;
    }
}
