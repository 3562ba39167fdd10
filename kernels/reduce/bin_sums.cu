// The sums of weights by their keys, for each part of a list, in a fixed order and without atomics.
//
// A block is one warp, and has its part's bins in shared memory. It takes 32 elements at a time. The lanes that have
// the same key find each other by ballots, and the first of them adds their weights, in their order, to the bin.
#include "common/team.cuh"

constexpr int READS_IN_FLIGHT = 16;

template <class Weight>
__global__ void __launch_bounds__(WARP)
    bin_sums(int64 first_block, const uint16* __restrict__ keys, const Weight* __restrict__ weights,
             double* __restrict__ target, int64 length, int64 parts, int64 span, int64 bin_count) {
    int64 task = first_block + blockIdx.x, job = task / parts, start = job * length + (task - job * parts) * span;
    int64 end = min(start + span, (job + 1) * length);
    int bins = static_cast<int>(bin_count), lane = threadIdx.x;
    auto* sums = reinterpret_cast<double*>(shared_memory());
    for (int bin = lane; bin < bins; bin += WARP) {
        sums[bin] = 0;
    }
    for (int64 first = start; first < end; first += READS_IN_FLIGHT * WARP) {
        int own_keys[READS_IN_FLIGHT];
        Weight own_weights[READS_IN_FLIGHT];
#pragma unroll
        for (int read = 0; read < READS_IN_FLIGHT; read++) {
            int64 index = first + read * WARP + lane;
            own_keys[read] = index < end ? keys[index] : bins;
            own_weights[read] = index < end ? weights[index] : Weight{};
        }
#pragma unroll
        for (int read = 0; read < READS_IN_FLIGHT; read++) {
            int key = own_keys[read];
            unsigned peers = __ballot_sync(WHOLE_WARP, key < bins);
            for (int bit = 1; bit < bins; bit *= 2) {
                peers &= lanes_alike(key & bit);
            }
            bool leads = __ffs(peers) - 1 == lane;
            double weight = convert<double>(own_weights[read]), sum = weight;
            for (unsigned rest = leads ? peers & (peers - 1) : 0; __any_sync(WHOLE_WARP, rest); rest &= rest - 1) {
                double next = Lanes<WARP>::from(__ffs(rest) - 1, weight);
                sum += rest != 0 ? next : 0;
            }
            __syncwarp();
            if (leads) {
                sums[key] += sum;
            }
        }
    }
    __syncwarp();
    for (int bin = lane; bin < bins; bin += WARP) {
        target[task * bins + bin] = sums[bin];
    }
}
