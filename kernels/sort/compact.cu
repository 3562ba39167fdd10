// The positions of the first `size` true elements of dense lines, and the number of all.
//
// A line is cut into parts of `span`, each a task for a warp. Each lane turns 32 adjacent elements into a word of bits.
// The warp then takes the words that are not zero one at a time, with a lane for each bit, and so writes adjacent
// positions.
//
// Lines of several parts take two calls. The first only counts each part's true elements. In the second, a task adds up
// those of its line, of which there are fewer than it has elements.
#include "common/team.cuh"

constexpr int WORD_BITS = 32, WORDS_IN_FLIGHT = 2;

// A bit for each of the elements from `first` on that is true, and among the `left` that there are.
__device__ inline unsigned truths_of(const uint8* __restrict__ first, int64 left) {
    unsigned truths = 0;
    if (left >= WORD_BITS && reinterpret_cast<uint64>(first) % 16 == 0) {
        auto fours = load_pack<WORD_BITS / 4>(reinterpret_cast<const unsigned*>(first));
#pragma unroll
        for (int index = 0; index < WORD_BITS / 4; index++) {
            // The top bit of each byte that is not zero. The product gathers those in its own top bits.
            unsigned tops = (((fours.of[index] & 0x7f7f7f7f) + 0x7f7f7f7f) | fours.of[index]) & 0x80808080;
            truths |= tops * 0x00204081 >> 28 << 4 * index;
        }
    } else {
        for (int bit = 0; bit < min(left, int64{WORD_BITS}); bit++) {
            truths |= static_cast<unsigned>(first[bit] != 0) << bit;
        }
    }
    return truths;
}

// Writes the positions of a warp's words, of which the first has that of bit 0, from `place` on. Returns the next.
__device__ inline int64 write_positions(unsigned truths, int64 first, int64* positions, int64 place, int64 size) {
    int lane = threadIdx.x % WARP;
    for (unsigned owners = __ballot_sync(WHOLE_WARP, truths != 0); owners != 0; owners &= owners - 1) {
        int owner = __ffs(owners) - 1;
        unsigned word = Lanes<WARP>::from(owner, truths);
        int64 own = place + __popc(word & ((1u << lane) - 1));
        if (word >> lane & 1 && own < size) {
            positions[own] = first + owner * WORD_BITS + lane;
        }
        place += __popc(word);
    }
    return place;
}

template <bool COUNTS_ONLY>
__global__ void __launch_bounds__(COMPACT_THREADS)
    compact(int64 first_block, const uint8* __restrict__ mask, int64* __restrict__ positions,
            int64* __restrict__ counts, int64* part_counts, int64 tasks, int64 length, int64 size, int64 span,
            int64 parts) {
    Squad warp(WARP);
    int64 task = (first_block * COMPACT_THREADS + global_thread()) / WARP;
    if (task >= tasks) {
        return;
    }
    int64 line = task / parts, part = task - line * parts, end = min((part + 1) * span, length), place = 0;
    if (!COUNTS_ONLY) {
#pragma unroll 8
        for (int64 earlier = warp.member; earlier < part; earlier += WARP) {
            place += part_counts[line * parts + earlier];
        }
        place = warp.sum(place);
    }
    for (int64 first = part * span; first < end; first += WORDS_IN_FLIGHT * WARP * WORD_BITS) {
        unsigned truths[WORDS_IN_FLIGHT];
#pragma unroll
        for (int word = 0; word < WORDS_IN_FLIGHT; word++) {
            int64 own = first + (word * WARP + warp.member) * WORD_BITS;
            truths[word] = truths_of(mask + line * length + own, end - own);
        }
#pragma unroll
        for (int word = 0; word < WORDS_IN_FLIGHT; word++) {
            place = COUNTS_ONLY ? place + __popc(truths[word])
                                : write_positions(truths[word], first + word * WARP * WORD_BITS,
                                                  positions + line * size, place, size);
        }
    }
    if (COUNTS_ONLY) {
        place = warp.sum(place);
    }
    if (warp.member == 0 && (COUNTS_ONLY || part == parts - 1)) {
        (COUNTS_ONLY ? part_counts[task] : counts[line]) = place;
    }
}
