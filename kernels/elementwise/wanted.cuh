// How many of a large map's first runs of positions each job wants: the device's half of Primitive.Prefix.
#pragma once
#include "common/numbers.cuh"

struct Wanted {
    // Null if all are.
    const int64* counts;
    int64 job_stride, run_length;

    __device__ bool excludes(int job, int64 position) const {
        return counts != nullptr && position >= counts[job * job_stride] * run_length;
    }
};
