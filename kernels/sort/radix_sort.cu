// One pass of a stable sort of long, dense lines, by one byte of their keys. The passes start from the lowest byte.
//
// A line is cut into parts of `span`, each for one block, which has a thread for each value of the digit. No block
// waits for another, so a pass takes three calls:
//   count_digits  counts each part's digits, as [line][digit][part];
//   sum_counts    replaces each count by the sum of those of the parts before, and writes the totals, as [line][digit];
//   distribute    moves each part's elements to their places.
//
// The last goes a tile at a time. Each warp ranks its adjacent elements among those with the same digit, which it finds
// by ballots. The tile is put in order in shared memory, so that neighbouring threads write neighbouring elements.
// Elements move as they are, and their keys are computed anew in every pass.
#include "common/team.cuh"
#include "sort/keys.cuh"

constexpr int DIGIT_BITS = 8;
constexpr int DIGITS = 1 << DIGIT_BITS;
constexpr int WARPS = DIGITS / WARP;
static_assert(DIGITS == RADIX_SORT_THREADS);
#ifndef RADIX_BLOCKS
#define RADIX_BLOCKS 3
#endif

struct Part {
    int64 line, number, line_start, first, end;

    __device__ Part(int64 first_block, int64 length, int64 span, int64 parts)
        : line((first_block + blockIdx.x) / parts),
          number(first_block + blockIdx.x - line * parts),
          line_start(line * length),
          first(line_start + number * span),
          end(min(first + span, line_start + length)) {}

    // This thread's among the totals.
    __device__ int64 digit() const { return line * DIGITS + threadIdx.x; }

    __device__ int size_of(int64 tile, int64 most) const { return static_cast<int>(min(most, end - tile)); }
};

// SINGLES says that the elements are float32. The integer units limit a pass, so their keys are made on another: adding
// zero to them makes both zeros one, and every NaN the largest number.
template <class Bits, bool SINGLES>
struct Digits {
    SortKeys<Bits> order;
    int shift;

    __device__ int of(Bits bits) const {
        KeyOf<Bits> key = order.key_of(bits);
        if constexpr (SINGLES) {
            int plain = __float_as_int(__fmaf_rn(__int_as_float(bits), order.flip == 0 ? 1.0f : -1.0f, 0.0f));
            key = plain ^ (plain >> 31 | SortKeys<Bits>::TOP);
        }
        return static_cast<int>(key >> shift) & (DIGITS - 1);
    }
};

template <class Bits, bool SINGLES>
__global__ void __launch_bounds__(DIGITS)
    count_digits(int64 first_block, const Bits* __restrict__ source, int64* __restrict__ counts, int64 length,
                 int64 span, int64 parts, int64 pass, KeyFields fields) {
    constexpr int ITEMS = RADIX_SORT_TILE / DIGITS;
    __shared__ uint32 tally[DIGITS];
    Part part(first_block, length, span, parts);
    Digits<Bits, SINGLES> digits{SortKeys<Bits>(fields), static_cast<int>(pass) * DIGIT_BITS};
    tally[threadIdx.x] = 0;
    __syncthreads();
    for (int64 tile = part.first; tile < part.end; tile += RADIX_SORT_TILE) {
        int left = part.size_of(tile, RADIX_SORT_TILE) - static_cast<int>(threadIdx.x);
        const Bits* own = source + tile + threadIdx.x;
        Bits read[ITEMS];
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            read[item] = item * DIGITS < left ? own[item * DIGITS] : 0;
        }
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            if (item * DIGITS < left) {
                atomicAdd(&tally[digits.of(read[item])], 1u);
            }
        }
    }
    __syncthreads();
    counts[part.digit() * parts + part.number] = tally[threadIdx.x];
}

// Of the values of the members before this one.
template <class T>
__device__ T sum_before(Squad squad, T value) {
    T sum = value;
    for (int distance = 1; distance < squad.size; distance *= 2) {
        T earlier = squad.from(max(squad.member - distance, 0), sum);
        sum += squad.member >= distance ? earlier : 0;
    }
    return sum - value;
}

// The same over the block. A barrier must come between two calls.
template <class T>
__device__ T sum_before_in_block(T value) {
    __shared__ T of_warps[WARPS];
    T sum = sum_before(Squad(WARP), value);
    if (threadIdx.x % WARP == WARP - 1) {
        of_warps[threadIdx.x / WARP] = sum + value;
    }
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < WARPS - 1; warp++) {
        sum += warp < threadIdx.x / WARP ? of_warps[warp] : 0;
    }
    return sum;
}

// A squad takes one digit of one line, and each member some adjacent parts.
__global__ void __launch_bounds__(DIGITS) sum_counts(int64 first_block, int64* __restrict__ counts,
                                                     int64* __restrict__ totals, int64 parts, int64 squad_size) {
    Squad squad(squad_size);
    int64 digit = (first_block * DIGITS + global_thread()) / squad.size;
    counts += digit * parts;
    int each = static_cast<int>((parts + squad.size - 1) / squad.size);
    int first = squad.member * each, end = min(first + each, static_cast<int>(parts));
    int64 own = 0;
    for (int part = first; part < end; part++) {
        own += counts[part];
    }
    int64 sum = sum_before(squad, own);
    for (int part = first; part < end; part++) {
        int64 count = counts[part];
        counts[part] = sum;
        sum += count;
    }
    if (squad.member == squad.size - 1) {
        totals[digit] = sum;
    }
}

// The lanes that pass the same digit.
__device__ inline unsigned peers_of(int digit) {
    unsigned peers = WHOLE_WARP;
#pragma unroll
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        unsigned alike;
        // In C++, the compiler takes an instruction more for each bit.
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }" : "=r"(alike) : "r"(digit & 1 << bit));
        peers &= alike;
    }
    return peers;
}

// How many with this digit the warp has had before this thread's. `tally` is the warp's own.
__device__ inline int rank_in_warp(int digit, int* tally) {
    unsigned peers = peers_of(digit), lower = (1u << threadIdx.x % WARP) - 1;
    int rank = tally[digit] + __popc(peers & lower);
    __syncwarp();
    if (peers <= 2 * lower + 1) {
        tally[digit] = rank + 1;
    }
    __syncwarp();
    return rank;
}

template <bool VALUE>
struct Constant {
    static constexpr bool value = VALUE;
};

// If it CARRIES positions, the first pass has none to read, and the last writes only them, as int64. A Position holds
// any place within a line.
template <class Bits, bool SINGLES, bool CARRIES, class Position>
__global__ void __launch_bounds__(DIGITS, RADIX_BLOCKS)
    distribute(int64 first_block, const Bits* __restrict__ source, Bits* __restrict__ target,
               const Position* __restrict__ positions, void* __restrict__ moved_positions,
               const int64* __restrict__ counts, const int64* __restrict__ totals, int64 length, int64 span,
               int64 parts, int64 pass, KeyFields fields) {
    // Wide elements would not fit the registers otherwise.
    constexpr int TILE = RADIX_SORT_TILE / (sizeof(Bits) + CARRIES * sizeof(Position) > sizeof(int64) ? 2 : 1);
    constexpr int ITEMS = TILE / DIGITS;
    __shared__ int tallies[WARPS][DIGITS];
    // From a slot of the ordered tile to its place in the line, for each digit.
    __shared__ Position jumps[DIGITS];
    __shared__ Bits ordered[TILE];
    __shared__ Position ordered_positions[CARRIES ? TILE : 1];

    Part part(first_block, length, span, parts);
    Digits<Bits, SINGLES> digits{SortKeys<Bits>(fields), static_cast<int>(pass) * DIGIT_BITS};
    int lane = threadIdx.x % WARP, first = threadIdx.x / WARP * WARP * ITEMS + lane;
    int* tally = tallies[threadIdx.x / WARP];
    auto next = static_cast<Position>(sum_before_in_block(totals[part.digit()]) + counts[part.digit() * parts + part.number]);
    target += part.line_start;

    Bits read[ITEMS];
    auto fetch = [&](int64 tile) {
        int left = part.size_of(tile, TILE) - first;
        if (left > (ITEMS - 1) * WARP) {
#pragma unroll
            for (int item = 0; item < ITEMS; item++) {
                read[item] = (source + tile + first)[item * WARP];
            }
        } else {
#pragma unroll
            for (int item = 0; item < ITEMS; item++) {
                read[item] = item * WARP < left ? (source + tile + first)[item * WARP] : 0;
            }
        }
    };
    auto move = [&](int64 tile, auto whole) {
        int size = whole.value ? TILE : part.size_of(tile, TILE), left = whole.value ? TILE : size - first;
#pragma unroll
        for (int digit = 0; digit < DIGITS; digit += WARP) {
            tally[digit + lane] = 0;
        }
        __syncwarp();
        // Each has a rank, and its digit below that. Missing elements take the last digit, and so the last slots.
        int ranked[ITEMS];
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int digit = item * WARP < left ? digits.of(read[item]) : DIGITS - 1;
            ranked[item] = rank_in_warp(digit, tally) * DIGITS + digit;
        }
        __syncthreads();

        int of_warps[WARPS], count = 0;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            of_warps[warp] = count;
            count += tallies[warp][threadIdx.x];
        }
        int start = sum_before_in_block(count);
        jumps[threadIdx.x] = next - start;
        next += count;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            tallies[warp][threadIdx.x] = start + of_warps[warp];
        }
        __syncthreads();

#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int slot = tally[ranked[item] & (DIGITS - 1)] + (ranked[item] >> DIGIT_BITS);
            ordered[slot] = read[item];
            if constexpr (CARRIES) {
                Position own = static_cast<Position>(tile - part.line_start + first) + item * WARP;
                ordered_positions[slot] =
                    pass > 0 && item * WARP < left ? (positions + tile + first)[item * WARP] : own;
            }
        }
        // The next tile arrives while this one leaves.
        if (whole.value) {
            fetch(tile + TILE);
        }
        __syncthreads();

#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int slot = item * DIGITS + threadIdx.x;
            if (whole.value || slot < size) {
                Bits bits = ordered[slot];
                Position place = jumps[digits.of(bits)] + slot;
                if (CARRIES && pass == sizeof(Bits) - 1) {
                    (static_cast<int64*>(moved_positions) + part.line_start)[place] = ordered_positions[slot];
                    continue;
                }
                target[place] = bits;
                if constexpr (CARRIES) {
                    (static_cast<Position*>(moved_positions) + part.line_start)[place] = ordered_positions[slot];
                }
            }
        }
    };

    int64 tile = part.first;
    fetch(tile);
    for (; tile + TILE <= part.end; tile += TILE) {
        move(tile, Constant<true>{});
    }
    if (tile < part.end) {
        move(tile, Constant<false>{});
    }
}
