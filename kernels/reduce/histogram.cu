// Counts each job's elements into the bins between its edges. The last bin includes its right edge.
//
// A block takes `span` elements of one job. When the bins fit in shared memory and are fewer than those elements, it
// counts there and adds its counts to the job's at the end; otherwise it adds to the job's directly. Integer sums do
// not depend on their order, so the atomics cost no repeatability.
#include "common/loop_nest.cuh"

constexpr int MAX_SHARED_BINS = 8192;

// Arithmetic finds the bin unless rounding misleads it, and then the edges decide.
template <class Edge>
__device__ int64 bin_of(double value, const Edge* edges, int64 bins, double first, double bins_per_unit) {
    int64 guess = static_cast<int64>(fmin(fmax((value - first) * bins_per_unit, 0.0), bins - 1.0));
    if (value >= real_part(edges[guess]) && value < real_part(edges[guess + 1])) {
        return guess;
    }
    int64 low = 0;
    for (int64 high = bins; high - low > 1;) {
        int64 middle = (low + high) / 2;
        (value >= real_part(edges[middle]) ? low : high) = middle;
    }
    return low;
}

template <class Source, class Edge>
__global__ void histogram(const Source* __restrict__ source, const Edge* __restrict__ edges, uint64* counts,
                          int64 length, int64 bins, int64 span, int64 blocks_per_job) {
    __shared__ unsigned own_counts[MAX_SHARED_BINS];
    int64 job = blockIdx.x / blocks_per_job;
    int64 start = blockIdx.x % blocks_per_job * span;
    int64 end = min(start + span, length);
    source += job * length;
    edges += job * (bins + 1);
    counts += job * bins;
    double first = real_part(edges[0]);
    double last = real_part(edges[bins]);
    double bins_per_unit = bins / (last - first);
    int64 own_bins = bins <= MAX_SHARED_BINS && bins < end - start ? bins : 0;

    for (int bin = threadIdx.x; bin < own_bins; bin += blockDim.x) {
        own_counts[bin] = 0;
    }
    __syncthreads();
    for (int64 index = start + threadIdx.x; index < end; index += blockDim.x) {
        double value = convert<double>(source[index]);
        if (value >= first && value <= last) {
            int64 bin = bin_of(value, edges, bins, first, bins_per_unit);
            if (own_bins > 0) {
                atomicAdd(&own_counts[bin], 1u);
            } else {
                atomicAdd(&counts[bin], 1ULL);
            }
        }
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < own_bins; bin += blockDim.x) {
        if (own_counts[bin] != 0) {
            atomicAdd(&counts[bin], static_cast<uint64>(own_counts[bin]));
        }
    }
}
