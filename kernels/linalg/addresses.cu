// The vendors' batched routines take an array of addresses, in device memory. A thread writes one.
#include "common/loop_nest.cuh"

__global__ void fill_addresses(int64* addresses, int64 count, int64 first, int64 spacing) {
    int64 index = global_thread();
    if (index < count) {
        addresses[index] = first + index * spacing;
    }
}
