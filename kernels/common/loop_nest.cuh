// Strided indexing, in 64 bits: the device's half of LoopNest.java.
#pragma once

#include "common/numbers.cuh"

// A shape has at most 2^48 elements, so at most 48 axes longer than 1; the job axis is one more.
constexpr int MAX_NEST_RANK = 49;

template <int OPERANDS>
struct OperandOffsets {
    int64 of[OPERANDS];
};

// A loop nest over several operands. The length of the outermost axis is never read.
template <int OPERANDS, int MAX_RANK = MAX_NEST_RANK>
struct LoopNest {
    int64 rank;
    int64 origin[OPERANDS];
    struct {
        int64 length;
        int64 stride[OPERANDS];
    } axes[MAX_RANK];

    using Offsets = OperandOffsets<OPERANDS>;

    // Where position number `index` lies in each operand, in elements.
    __device__ Offsets locate(int64 index) const {
        Offsets offsets = start();
        move(offsets, index);
        return offsets;
    }

    __device__ Offsets start() const {
        Offsets offsets;
        for (int operand = 0; operand < OPERANDS; operand++) {
            offsets.of[operand] = origin[operand];
        }
        return offsets;
    }

    // Moves on to position number `index`, and returns how far along the axis `watched` that is.
    __device__ int64 move(Offsets& offsets, int64 index, int watched = 0) const {
        int64 along = 0;
#pragma unroll 1
        for (int axis = static_cast<int>(rank) - 1; axis > 0; axis--) {
            int64 outer = index / axes[axis].length, steps = index - outer * axes[axis].length;
            advance(offsets, axis, steps);
            along = axis == watched ? steps : along;
            index = outer;
        }
        advance(offsets, 0, index);
        return watched == 0 ? index : along;
    }

    // FIXED has a bit for each operand whose stride on this axis is 0, such as a row's mean along the row, and DENSE
    // for each whose stride is 1. The compiler then reads the former once, and the latter without multiplying.
    template <unsigned FIXED = 0, unsigned DENSE = 0>
    __device__ void advance(Offsets& offsets, int axis, int64 steps) const {
        for (int operand = 0; operand < OPERANDS; operand++) {
            int64 stride = FIXED >> operand & 1 ? 0 : DENSE >> operand & 1 ? 1 : axes[axis].stride[operand];
            offsets.of[operand] += steps * stride;
        }
    }
};

__device__ inline int64 global_thread() { return static_cast<int64>(blockIdx.x) * blockDim.x + threadIdx.x; }
