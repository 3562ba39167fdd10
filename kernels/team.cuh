// Adjacent threads that work on one thing together.
#pragma once

#include "walk.cuh"

// A power of two of adjacent threads, within one warp.
struct Squad {
    int size, member;
    unsigned lanes;

    __device__ explicit Squad(int64 threads)
        : size(static_cast<int>(threads)),
          member(threadIdx.x % size),
          lanes((0xffffffffu >> (32 - size)) << (threadIdx.x % 32 - member)) {}

    // Which squad of the launch this is.
    __device__ int64 number() const { return global_thread() / size; }

    __device__ void sync() const { __syncwarp(lanes); }

    // What another member passes as `value`.
    template <class T>
    __device__ T from(int other, T value) const {
        int words[sizeof(T) / sizeof(int)];
        memcpy(words, &value, sizeof(T));
        for (int& word : words) {
            word = __shfl_sync(lanes, word, other, size);
        }
        memcpy(&value, words, sizeof(T));
        return value;
    }

    // All the members' values, joined. If `join` commutes, every member gets the same bits.
    template <class T, class Join>
    __device__ T fold(T value, Join join) const {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            value = join(value, from(member ^ distance, value));
        }
        return value;
    }

    template <class T>
    __device__ T sum(T value) const {
        return fold(value, [](T a, T b) { return a + b; });
    }
};

struct TeamShape {
    int64 squad_size, squads;
};

// The squads that share a matrix: part of a warp, or a whole block. A squad works down one column at a time, and the
// squads take different columns.
struct Team {
    Squad squad;
    int squads, size, member, squad_index;

    __device__ explicit Team(TeamShape shape)
        : squad(shape.squad_size),
          squads(static_cast<int>(shape.squads)),
          size(squad.size * squads),
          member(threadIdx.x % size),
          squad_index(member / squad.size) {}

    __device__ int64 number() const { return global_thread() / size; }

    // Also orders the members' accesses to global memory.
    __device__ void sync() const {
        if (size > 32) {
            __syncthreads();
        } else {
            Squad(size).sync();
        }
    }

    __device__ bool any(bool holds) const {
        return size > 32 ? __syncthreads_or(holds) : __any_sync(Squad(size).lanes, holds);
    }
};
