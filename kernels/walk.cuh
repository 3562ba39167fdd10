// Strided indexing, in 64 bits: the device's half of Walk.java.
#pragma once

#include "numbers.cuh"

// A shape has at most 2^48 elements, so at most 48 axes longer than 1; the job axis is one more.
constexpr int MAX_WALK_RANK = 49;

// A loop nest over several operands. The length of the outermost axis is never read.
template <int OPERANDS, int MAX_RANK = MAX_WALK_RANK>
struct Walk {
    int64 rank;
    int64 origin[OPERANDS];
    struct {
        int64 length;
        int64 stride[OPERANDS];
    } axes[MAX_RANK];

    struct Offsets {
        int64 of[OPERANDS];
    };

    // Where position number `index` lies in each operand, in elements.
    __device__ Offsets locate(int64 index) const {
        Offsets offsets;
        for (int operand = 0; operand < OPERANDS; operand++) {
            offsets.of[operand] = origin[operand];
        }
        move(offsets, index);
        return offsets;
    }

    __device__ void move(Offsets& offsets, int64 index) const {
        for (int axis = static_cast<int>(rank) - 1; axis > 0; axis--) {
            int64 outer = index / axes[axis].length;
            advance(offsets, axis, index - outer * axes[axis].length);
            index = outer;
        }
        advance(offsets, 0, index);
    }

    __device__ void advance(Offsets& offsets, int axis, int64 steps) const {
        for (int operand = 0; operand < OPERANDS; operand++) {
            offsets.of[operand] += steps * axes[axis].stride[operand];
        }
    }
};

__device__ inline int64 global_thread() { return static_cast<int64>(blockIdx.x) * blockDim.x + threadIdx.x; }
