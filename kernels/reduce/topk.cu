// One round of a tournament for the positions of the best k elements of each line.
//
// A line's candidates are cut into heats of `width`, a power of two. A block sorts 2048 candidates in shared memory, by
// a bitonic network that stops at the width, so it holds one heat of a long line or many short lines. The best k of
// each heat are the next round's candidates, until a line has one heat. In the first round every element is a
// candidate.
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

template <class Source, class Wide>
__global__ void __launch_bounds__(TOPK_THREADS)
    topk(const Source* __restrict__ source, const int64* __restrict__ entrants, int64* __restrict__ winners,
         int64 lines, int64 candidates, int64 heats, int64 heat_width, int64 k, int64 largest, int64 stride,
         const __grid_constant__ LoopNest<1> starts) {
    __shared__ uint64 keys[TOPK_SLOTS];
    __shared__ int64 positions[TOPK_SLOTS];
    int width = static_cast<int>(heat_width);
    int64 first_heat = static_cast<int64>(blockIdx.x) * (TOPK_SLOTS / width);

    for (int slot = threadIdx.x; slot < TOPK_SLOTS; slot += TOPK_THREADS) {
        int64 heat = first_heat + slot / width;
        int64 line = heat / heats;
        int64 candidate = heat % heats * width + slot % width;
        int64 position = line >= lines || candidate >= candidates ? NOBODY
                         : entrants == nullptr                    ? candidate
                                                                  : entrants[line * candidates + candidate];
        uint64 key = 0;
        if (position != NOBODY) {
            key = key_of(convert<Wide>(source[starts.locate(line).of[0] + position * stride]));
            key = largest ? key : ~key;
        }
        keys[slot] = key;
        positions[slot] = position;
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
