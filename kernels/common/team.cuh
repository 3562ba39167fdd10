// Adjacent threads that work on one thing together.
#pragma once

#include "common/lanes.cuh"
#include "common/packs.cuh"

// A power of two of adjacent threads, within one warp.
struct Squad {
    int size, member;
    unsigned lanes;

    __device__ explicit Squad(int64 threads)
        : size(static_cast<int>(threads)),
          member(threadIdx.x % size),
          lanes((WHOLE_WARP >> (WARP - size)) << (threadIdx.x % WARP - member)) {}

    // Which squad of the grid this is.
    __device__ int64 number() const { return global_thread() / size; }

    __device__ void sync() const { __syncwarp(lanes); }

    // What another member passes as `value`.
    template <class T>
    __device__ T from(int other, T value) const {
        return shuffled(lanes, value, other, size);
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

// The squads that share a matrix: part of a warp, or a whole block. A squad works down one column at a time, and the
// squads take different columns.
//
// All the squads of a warp must add and sync in step, also those of different teams: shuffles under separate masks
// would run one after another.
struct Team {
    Squad squad;
    int squads, size, member, squad_index;

    // Of `count` teams in all. The others must return.
    __device__ Team(int squad_size, int64 squad_count, int64 count)
        : squad(squad_size),
          squads(static_cast<int>(squad_count)),
          size(squad.size * squads),
          member(threadIdx.x % size),
          squad_index(member / squad.size) {
        squad.lanes = __ballot_sync(WHOLE_WARP, number() < count);
    }

    __device__ int64 number() const { return global_thread() / size; }

    // Also orders the members' accesses to global memory.
    __device__ void sync() const {
        if (size > WARP) {
            __syncthreads();
        } else {
            squad.sync();
        }
    }

    __device__ bool any(bool holds) const {
        return size > WARP ? __syncthreads_or(holds) : __ballot_sync(squad.lanes, holds) & Squad(size).lanes;
    }

    // Shares out the tasks from `first` to `end`. Every squad calls `work(task, present)` as often as the others.
    template <class Work>
    __device__ void share(int first, int end, Work work) const {
        for (; first < end; first += squads) {
            bool present = squad_index < end - first;
            work(present ? first + squad_index : first, present);
        }
    }
};

// Memory for each team to work in: shared memory if there is enough, and otherwise the launch's scratch.
struct Benches {
    char* scratch;
    int64 bytes_each;

    template <bool SHARED>
    __device__ char* of(Team team) const {
        return SHARED ? shared_memory() + threadIdx.x / team.size * bytes_each : scratch + team.number() * bytes_each;
    }
};
