// The control of a loop that merged jobs leave each in its own time.
//
// Each job has a counter: positive while the job is in the loop, LEAVING from its last test to the next, and 0 after
// that. One block tests all the jobs. `leave_loop` then copies the values of those that are leaving to their results.
//
// In a CUDA graph, the trips are the body of a WHILE node, which `enter_loop` and `test_and_steer` tell whether to go
// on. They also stop it at a deadline, so that a long loop gives its lane back. Entering again resumes it.
#include "common/copy.cuh"
#include "common/overlap.cuh"

// The driver supplies it, from CUDA 12.4. Only the two kernels that steer call it.
#ifdef __CUDACC_RTC__
extern "C" __device__ __cudart_builtin__ void cudaGraphSetConditional(unsigned long long handle, unsigned int value);
#endif

constexpr int64 LEAVING = -1;

struct Test {
    int64* counters;
    // Null if the loop has no condition.
    const uint8* conditions;
    int64 condition_stride, jobs;
};

// Returns whether any of this thread's jobs stays.
__device__ inline bool test_jobs(const Test& test) {
    bool stays = false;
    for (int64 job = threadIdx.x; job < test.jobs; job += blockDim.x) {
        int64 count = test.counters[job];
        bool holds = test.conditions == nullptr || test.conditions[job * test.condition_stride] != 0;
        count = count <= 0 ? 0 : holds && count > 1 ? count - 1 : LEAVING;
        test.counters[job] = count;
        stays |= count > 0;
    }
    return stays;
}

__device__ inline int64 now_nanos() {
    int64 nanos;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanos));
    return nanos;
}

__global__ void test_loop(const __grid_constant__ Test test) {
    await_earlier_kernel();
    test_jobs(test);
}

// Templates are compiled only when they are asked for, so an older driver never meets these two.
template <class Handle>
__global__ void enter_loop(const __grid_constant__ Test test, Handle handle, int64* deadline, int64 turn_nanos) {
    await_earlier_kernel();
    bool stays = false;
    for (int64 job = threadIdx.x; job < test.jobs; job += blockDim.x) {
        stays |= test.counters[job] > 0;
    }
    stays = __syncthreads_or(stays);
    if (threadIdx.x == 0) {
        *deadline = turn_nanos == 0 ? 0 : now_nanos() + turn_nanos;
        cudaGraphSetConditional(handle, stays);
    }
}

template <class Handle>
__global__ void test_and_steer(const __grid_constant__ Test test, Handle handle, const int64* deadline) {
    await_earlier_kernel();
    int64 until = *deadline;
    bool stays = __syncthreads_or(test_jobs(test));
    if (threadIdx.x == 0) {
        cudaGraphSetConditional(handle, stays && (until == 0 || now_nanos() < until));
    }
}

template <int MAX_VALUES>
struct Values {
    int64 count;
    struct {
        const uint8* source;
        uint8* target;
        int64 source_stride, size_bytes;
    } of[MAX_VALUES];
};

// `shares` blocks work for each job, and take turns at the spans of each value.
template <int MAX_VALUES>
__global__ void leave_loop(const int64* counters, int64 shares, const __grid_constant__ Values<MAX_VALUES> values) {
    await_earlier_kernel();
    int64 job = blockIdx.x / shares;
    if (counters[job] != LEAVING) {
        return;
    }
    for (int index = 0; index < values.count; index++) {
        auto value = values.of[index];
        for (int64 start = blockIdx.x % shares * REGION_SPAN_BYTES; start < value.size_bytes;
             start += shares * REGION_SPAN_BYTES) {
            copy_span(value.source + job * value.source_stride + start, value.target + job * value.size_bytes + start,
                      static_cast<int>(min(value.size_bytes - start, static_cast<int64>(REGION_SPAN_BYTES))));
        }
    }
}
