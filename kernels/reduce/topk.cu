// One round of a tournament for the positions of the best k elements of each line.
//
// A line's candidates are cut into heats of `width`, a power of two. A block sorts 2048 candidates in shared memory, by
// a bitonic network that stops at the width, so it holds one heat of a long line or many short lines. The best k of
// each heat are the next round's candidates, until a line has one heat.
//
// Sorting is slow, so the elements of a long line are first dealt into groups, and only each group's best competes.
// The k groups that win hold all of the best k, and a second tournament is among their members.
#include "common/loop_nest.cuh"

// Fills a heat, and loses to every element.
constexpr int64 NOBODY = INT64_LARGEST;
constexpr uint64 SIGN_BIT = 1ULL << 63;

// Keys order as the elements do, with NaN above all and both zeros alike.
__device__ inline uint64 key_of(uint64 x) { return x; }

__device__ inline uint64 key_of(int64 x) { return x ^ SIGN_BIT; }

__device__ inline uint64 key_of(double x) {
    uint64 bits = __double_as_longlong(x == 0 ? 0.0 : x);
    return isnan(x) ? ~0ULL : x < 0 ? ~bits : bits | SIGN_BIT;
}

// Element i of a line is in group i % count, and a group has up to `size` members.
struct Groups {
    int64 length, count, size;
};

// Without `entrants`, the candidates are the groups. If it `opens_groups`, they are the members of the entrants'
// groups.
struct Round {
    int64 candidates, heats, width, opens_groups;
};

template <class Source, class Wide>
__global__ void __launch_bounds__(TOPK_THREADS)
    topk(const Source* __restrict__ source, const int64* __restrict__ entrants, int64* __restrict__ winners,
         int64 lines, int64 k, int64 largest, int64 stride, Groups groups, Round round,
         const __grid_constant__ LoopNest<1> starts) {
    __shared__ uint64 keys[TOPK_SLOTS];
    __shared__ int64 positions[TOPK_SLOTS];
    int width = static_cast<int>(round.width);
    int64 heats = round.heats, first_heat = static_cast<int64>(blockIdx.x) * (TOPK_SLOTS / width);
    for (int slot = threadIdx.x; slot < TOPK_SLOTS; slot += TOPK_THREADS) {
        int64 heat = first_heat + slot / width, line = heat / heats;
        int64 candidate = (heat - line * heats) * width + slot % width;
        int64 first = line >= lines || candidate >= round.candidates ? NOBODY
                      : entrants == nullptr                          ? candidate
                      : round.opens_groups ? entrants[line * k + candidate / groups.size] % groups.count +
                                                 candidate % groups.size * groups.count
                                           : entrants[line * round.candidates + candidate];
        uint64 best = 0;
        int64 place = NOBODY;
        if (first < groups.length) {
            const Source* elements = source + starts.locate(line).of[0];
            int64 end = entrants == nullptr ? groups.length : first + 1;
            place = first;
#pragma unroll 8
            for (int64 position = first; position < end; position += groups.count) {
                uint64 key = key_of(convert<Wide>(elements[position * stride])) ^ (largest ? 0 : ~0ULL);
                place = key > best ? position : place;
                best = max(key, best);
            }
        }
        keys[slot] = best;
        positions[slot] = place;
    }
    __syncthreads();

    for (int run = 2; run <= width; run *= 2) {
        for (int distance = run / 2; distance > 0; distance /= 2) {
            for (int pair = threadIdx.x; pair < TOPK_SLOTS / 2; pair += TOPK_THREADS) {
                int low = 2 * pair - (pair & (distance - 1));
                int high = low + distance;
                bool best_first = run == width || (low & run) == 0;
                bool high_wins = keys[high] == keys[low] ? positions[high] < positions[low] : keys[high] > keys[low];
                if (high_wins == best_first) {
                    exchange(keys[low], keys[high]);
                    exchange(positions[low], positions[high]);
                }
            }
            __syncthreads();
        }
    }

    for (int slot = threadIdx.x; slot < TOPK_SLOTS; slot += TOPK_THREADS) {
        int64 heat = first_heat + slot / width;
        if (heat < lines * heats && slot % width < k) {
            winners[heat * k + slot % width] = positions[slot];
        }
    }
}
