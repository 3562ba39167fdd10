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
// The first pass also notes the bits in which a line's keys differ. A pass in whose byte none do is left out, and
// the others go to and fro between two sides in such a way that they end on the first.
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

// Without a target for the elements, the first side is spare too. Only the last pass writes positions as int64.
template <class Bits>
struct Sides {
    const Bits* source;
    Bits* elements[2];
    void* positions[2];
    int64 gives_elements;
};

// What a pass does to a line whose keys differ in those bits. One with equal keys still takes the first pass.
template <class Bits>
struct Turn {
    bool is_idle, is_first, is_last, ends_on_first_side;

    __device__ Turn(int64 pass, uint64 differing) {
        unsigned active = 0;
#pragma unroll
        for (int byte = 0; byte < sizeof(Bits); byte++) {
            active |= (differing >> byte * DIGIT_BITS) % DIGITS != 0 ? 1u << byte : 0;
        }
        active = max(active, 1u);
        is_idle = (active >> pass) % 2 == 0;
        is_first = __ffs(active) == pass + 1;
        is_last = active >> pass == 1;
        ends_on_first_side = __popc(active >> pass) % 2 == 1;
    }

    __device__ const Bits* source(const Sides<Bits>& sides) const {
        return is_first ? sides.source : ends_on_first_side ? sides.elements[1] : sides.elements[0];
    }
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
    count_digits(int64 first_block, int64 pass, uint64* all_differing, int64* __restrict__ counts,
                 uint32* __restrict__ within, Sides<Bits> sides, Cuts cuts, KeyFields fields) {
    __shared__ uint32 tally[DIGITS];
    int64 line = (first_block + blockIdx.x) / cuts.parts, part = first_block + blockIdx.x - line * cuts.parts;
    Digits<Bits, SINGLES> digits{SortKeys<Bits>(fields), static_cast<int>(pass) * DIGIT_BITS};
    Turn<Bits> turn(pass, pass == 0 ? 0 : all_differing[line]);
    if (turn.is_idle) {
        return;
    }
    const Bits* source = turn.source(sides);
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
    if (pass == 0 && threadIdx.x % WARP == 0) {
        atomicOr(&all_differing[line], uint64{differing});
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
        peers &= lanes_alike(digit & 1 << bit);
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

// If it CARRIES positions, the first pass has none to read, and the others keep them as a Position, which holds any
// place within a line. On the first side, those lie at the start of the room for the line's int64 ones.
template <class Bits, bool SINGLES, int ITEMS, bool CARRIES, class Position>
__global__ void __launch_bounds__(DIGITS, 2)
    distribute(int64 first_block, int64 pass, const uint64* __restrict__ differing, const int64* __restrict__ counts,
               const uint32* __restrict__ within, const int64* __restrict__ totals, Sides<Bits> sides, Cuts cuts,
               KeyFields fields) {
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
    Turn<Bits> turn(pass, differing[line]);
    if (turn.is_idle) {
        return;
    }
    int64 line_start = line * cuts.length, digit = line * DIGITS + threadIdx.x;
    int lane = threadIdx.x % WARP, first = threadIdx.x / WARP * WARP * ITEMS + lane;
    int size = static_cast<int>(min(cuts.length - tile * TILE, int64{TILE})), left = size - first;
    Bits read[ITEMS];
    fetch<WARP>(read, turn.source(sides) + line_start + tile * TILE + first, left);
    int64 earlier = counts[digit * cuts.parts + tile / cuts.span] + within[block * DIGITS + threadIdx.x];
    auto next = static_cast<Position>(sum_before_in_block(totals[digit]) + earlier);

    Digits<Bits, SINGLES> digits{SortKeys<Bits>(fields), static_cast<int>(pass) * DIGIT_BITS};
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
    auto positions_on = [&](bool first_side) {
        return first_side ? reinterpret_cast<Position*>(static_cast<int64*>(sides.positions[0]) + line_start)
                          : static_cast<Position*>(sides.positions[1]) + line_start;
    };
    if (CARRIES && !turn.is_first) {
        fetch<WARP>(carried, positions_on(!turn.ends_on_first_side) + tile * TILE + first, left);
    }
    __syncthreads();

    bool writes_elements = !CARRIES || !turn.is_last || sides.gives_elements;
    Bits* target = (turn.ends_on_first_side ? sides.elements[0] : sides.elements[1]) + line_start;
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        int slot = item * DIGITS + threadIdx.x;
        Bits bits = ordered.elements[slot];
        places[item] = jumps[digits.of(bits)] + slot;
        if (slot < size && writes_elements) {
            target[places[item]] = bits;
        }
    }
    if constexpr (CARRIES) {
        __syncthreads();
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            ordered.positions[slots[item]] =
                turn.is_first ? static_cast<Position>(tile * TILE + first) + item * WARP : carried[item];
        }
        __syncthreads();
        Position* moved = positions_on(turn.ends_on_first_side);
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int slot = item * DIGITS + threadIdx.x;
            if (slot < size && turn.is_last) {
                reinterpret_cast<int64*>(moved)[places[item]] = ordered.positions[slot];
            } else if (slot < size) {
                moved[places[item]] = ordered.positions[slot];
            }
        }
    }
}
