// One pass of a stable sort of long, dense lines, by one byte of their keys. The passes start from the lowest byte.
//
// A line is cut into tiles, and those are gathered into parts. A block has a thread for each value of the digit. No
// block waits for another, so a pass takes three calls:
//   count_digits  counts each part's digits, as [line][digit][part], and those of the part's tiles before each tile, as
//                 [line][tile][digit];
//   sum_counts    replaces each part's count by the sum of those before, and writes the totals, as [line][digit];
//   distribute    moves each tile's elements to their places. Neighbouring tiles run at the same time, and so complete
//                 each other's sectors of the target while those are in the cache.
//
// The first pass also notes the bits in which a line's keys differ. Two later passes in whose bytes none do are left
// out, which leaves the elements where the next pass looks for them.
//
// In the last call, each warp ranks its adjacent elements among those with the same digit, which it finds
// by ballots. The tile is put in order in shared memory, so that neighbouring threads write neighbouring elements.
// Elements move as they are, and their keys are computed anew in every pass.
#include "common/team.cuh"
#include "sort/keys.cuh"

constexpr int DIGIT_BITS = 8;
constexpr int DIGITS = 1 << DIGIT_BITS;
constexpr int WARPS = DIGITS / WARP;
static_assert(DIGITS == RADIX_SORT_THREADS);

// Of each line. A part has `span` tiles.
struct Cuts {
    int64 length, tiles, span, parts;
};

// `bytes` has the bits of the pass and of its partner, or none if it has no partner.
struct Pass {
    int64 number;
    uint64 bytes;
    uint64* differing;

    __device__ bool is_idle(int64 line) const { return bytes != 0 && (differing[line] & bytes) == 0; }
};

// A thread's elements of a tile, SPACING apart, with zeros past the `left` that there are.
template <int SPACING, class Bits, int ITEMS>
__device__ void fetch(Bits (&read)[ITEMS], const Bits* __restrict__ first, int64 left) {
    if (left > (ITEMS - 1) * SPACING) {
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            read[item] = first[item * SPACING];
        }
    } else {
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            read[item] = item * SPACING < static_cast<int>(left) ? first[item * SPACING] : 0;
        }
    }
}

// SINGLES says that the elements are float32. The integer units limit a pass, so their keys are made on another: adding
// zero to them makes both zeros one, and every NaN the largest number.
template <class Bits, bool SINGLES>
struct Digits {
    SortKeys<Bits> order;
    int shift;

    __device__ KeyOf<Bits> key_of(Bits bits) const {
        KeyOf<Bits> key = order.key_of(bits);
        if constexpr (SINGLES) {
            int plain = __float_as_int(__fmaf_rn(__int_as_float(bits), order.flip == 0 ? 1.0f : -1.0f, 0.0f));
            key = plain ^ (plain >> 31 | SortKeys<Bits>::TOP);
        }
        return key;
    }

    __device__ int of(Bits bits) const { return static_cast<int>(key_of(bits) >> shift) & (DIGITS - 1); }
};

template <class Bits, bool SINGLES, int ITEMS>
__global__ void __launch_bounds__(DIGITS)
    count_digits(int64 first_block, const Bits* __restrict__ source, int64* __restrict__ counts,
                 uint32* __restrict__ within, Pass pass, Cuts cuts, KeyFields fields) {
    __shared__ uint32 tally[DIGITS];
    int64 line = (first_block + blockIdx.x) / cuts.parts, part = first_block + blockIdx.x - line * cuts.parts;
    Digits<Bits, SINGLES> digits{SortKeys<Bits>(fields), static_cast<int>(pass.number) * DIGIT_BITS};
    if (pass.is_idle(line)) {
        return;
    }
    KeyOf<Bits> model = digits.key_of(source[line * cuts.length]), differing = 0;
    tally[threadIdx.x] = 0;
    for (int64 tile = part * cuts.span; tile < min((part + 1) * cuts.span, cuts.tiles); tile++) {
        int64 first = tile * ITEMS * DIGITS + threadIdx.x;
        int left = static_cast<int>(min(cuts.length - first, int64{ITEMS * DIGITS}));
        Bits read[ITEMS];
        fetch<DIGITS>(read, source + line * cuts.length + first, left);
        __syncthreads();
        within[(line * cuts.tiles + tile) * DIGITS + threadIdx.x] = tally[threadIdx.x];
        __syncthreads();
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            if (item * DIGITS < left) {
                atomicAdd(&tally[digits.of(read[item])], 1u);
                differing |= digits.key_of(read[item]) ^ model;
            }
        }
    }
    __syncthreads();
    counts[(line * DIGITS + threadIdx.x) * cuts.parts + part] = tally[threadIdx.x];
    differing = Lanes<WARP>::united(differing);
    if (pass.number == 0 && threadIdx.x % WARP == 0) {
        atomicOr(&pass.differing[line], uint64{differing});
    }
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
        asm volatile(
            "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
            : "=r"(alike)
            : "r"(digit & 1 << bit));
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

// If it CARRIES positions, the first pass has none to read, and the last writes only them, as int64. A Position holds
// any place within a line.
template <class Bits, bool SINGLES, int ITEMS, bool CARRIES, class Position>
__global__ void __launch_bounds__(DIGITS, 2)
    distribute(int64 first_block, const Bits* __restrict__ source, Bits* __restrict__ target,
               const Position* __restrict__ positions, void* __restrict__ moved_positions,
               const int64* __restrict__ counts, const uint32* __restrict__ within, const int64* __restrict__ totals,
               Pass pass, Cuts cuts, KeyFields fields) {
    constexpr int TILE = ITEMS * DIGITS;
    __shared__ int tallies[WARPS][DIGITS];
    // From a slot of the ordered tile to its place in the line, for each digit.
    __shared__ Position jumps[DIGITS];
    // The positions pass through after the elements.
    __shared__ union {
        Bits elements[TILE];
        Position positions[CARRIES ? TILE : 1];
    } ordered;

    int64 block = first_block + blockIdx.x, line = block / cuts.tiles, tile = block - line * cuts.tiles;
    if (pass.is_idle(line)) {
        return;
    }
    int64 line_start = line * cuts.length, digit = line * DIGITS + threadIdx.x;
    int lane = threadIdx.x % WARP, first = threadIdx.x / WARP * WARP * ITEMS + lane;
    int size = static_cast<int>(min(cuts.length - tile * TILE, int64{TILE})), left = size - first;
    Bits read[ITEMS];
    fetch<WARP>(read, source + line_start + tile * TILE + first, left);
    int64 earlier = counts[digit * cuts.parts + tile / cuts.span] + within[block * DIGITS + threadIdx.x];
    auto next = static_cast<Position>(sum_before_in_block(totals[digit]) + earlier);

    Digits<Bits, SINGLES> digits{SortKeys<Bits>(fields), static_cast<int>(pass.number) * DIGIT_BITS};
    int* tally = tallies[threadIdx.x / WARP];
#pragma unroll
    for (int other = 0; other < DIGITS; other += WARP) {
        tally[other + lane] = 0;
    }
    __syncwarp();
    // At first each has a rank, and its digit below that. Missing elements take the last digit, and so the last slots.
    int slots[ITEMS];
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        int own = item * WARP < left ? digits.of(read[item]) : DIGITS - 1;
        slots[item] = rank_in_warp(own, tally) * DIGITS + own;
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
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++) {
        tallies[warp][threadIdx.x] = start + of_warps[warp];
    }
    __syncthreads();

#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        slots[item] = tally[slots[item] & (DIGITS - 1)] + (slots[item] >> DIGIT_BITS);
        ordered.elements[slots[item]] = read[item];
    }
    Position carried[ITEMS], places[ITEMS];
    if (CARRIES && pass.number > 0) {
        fetch<WARP>(carried, positions + line_start + tile * TILE + first, left);
    }
    __syncthreads();

    bool is_last = CARRIES && pass.number == sizeof(Bits) - 1;
    target += line_start;
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        int slot = item * DIGITS + threadIdx.x;
        Bits bits = ordered.elements[slot];
        places[item] = jumps[digits.of(bits)] + slot;
        if (slot < size && !is_last) {
            target[places[item]] = bits;
        }
    }
    if constexpr (CARRIES) {
        __syncthreads();
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            ordered.positions[slots[item]] =
                pass.number > 0 ? carried[item] : static_cast<Position>(tile * TILE + first) + item * WARP;
        }
        __syncthreads();
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int slot = item * DIGITS + threadIdx.x;
            if (slot < size && is_last) {
                (static_cast<int64*>(moved_positions) + line_start)[places[item]] = ordered.positions[slot];
            } else if (slot < size) {
                (static_cast<Position*>(moved_positions) + line_start)[places[item]] = ordered.positions[slot];
            }
        }
    }
}
