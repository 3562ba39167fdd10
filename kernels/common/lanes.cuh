// SIZE adjacent threads of a warp that work in step. Unlike a Squad's, every call here involves the whole warp, so
// threads with nothing to do must stay, on made-up data.
#pragma once

#include "common/loop_nest.cuh"

constexpr unsigned WHOLE_WARP = 0xffffffff;

// __shfl_sync for any type of whole words.
template <class T>
__device__ T shuffled(unsigned lanes, T value, int source, int width) {
    int words[sizeof(T) / sizeof(int)];
    memcpy(words, &value, sizeof(T));
    for (int& word : words) {
        word = __shfl_sync(lanes, word, source, width);
    }
    memcpy(&value, words, sizeof(T));
    return value;
}

// The lanes of a whole warp whose flag is zero if this one's is, and not otherwise.
__device__ inline unsigned lanes_alike(int flag) {
    unsigned alike;
    // In C++, the compiler takes an instruction more.
    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                 : "=r"(alike)
                 : "r"(flag));
    return alike;
}

template <int SIZE>
struct Lanes {
    static __device__ int member() { return threadIdx.x % SIZE; }

    // What another member passes as `value`.
    template <class T>
    static __device__ T from(int other, T value) {
        return SIZE > 1 ? shuffled(WHOLE_WARP, value, other, SIZE) : value;
    }

    // All the members' values, joined. If `join` commutes, every member gets the same bits.
    template <class T, class Join>
    static __device__ T fold(T value, Join join) {
#pragma unroll
        for (int distance = SIZE / 2; distance > 0; distance /= 2) {
            value = join(value, from(member() ^ distance, value));
        }
        return value;
    }

    static __device__ unsigned largest(unsigned value) {
#if __CUDA_ARCH__ >= 800
        if constexpr (SIZE == WARP) {
            return __reduce_max_sync(WHOLE_WARP, value);
        }
#endif
        return fold(value, [](unsigned a, unsigned b) { return max(a, b); });
    }

    static __device__ bool any(bool holds) { return largest(holds); }

    template <class Bits>
    static __device__ Bits united(Bits bits) {
        return fold(bits, [](Bits a, Bits b) { return a | b; });
    }
};

// The same for part of a warp, or for the whole block.
template <int SIZE>
struct Crew {
    static __device__ int member() { return threadIdx.x % SIZE; }
    static __device__ void sync() { SIZE > WARP ? __syncthreads() : __syncwarp(); }

    template <class T, class Join>
    static __device__ T fold(T value, Join join) {
        value = Lanes<(SIZE < WARP ? SIZE : WARP)>::fold(value, join);
        if constexpr (SIZE > WARP) {
            __shared__ T of_warps[SIZE / WARP];
            if (threadIdx.x % WARP == 0) {
                of_warps[threadIdx.x / WARP] = value;
            }
            __syncthreads();
            value = of_warps[0];
#pragma unroll
            for (int warp = 1; warp < SIZE / WARP; warp++) {
                value = join(value, of_warps[warp]);
            }
            __syncthreads();
        }
        return value;
    }

    template <class T>
    static __device__ T sum(T value) {
        return fold(value, [](T a, T b) { return a + b; });
    }

    template <class T>
    static __device__ T largest(T value) {
        return fold(value, [](T a, T b) { return max(a, b); });
    }
};
