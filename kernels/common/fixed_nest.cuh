// Strided indexing in 32 bits, for a loop nest whose rank the kernel is compiled for: the device's half of
// FixedNest.java. It covers one job, and takes a few instructions for each axis, where a LoopNest takes dozens.
#pragma once

#include "common/loop_nest.cuh"

// Divides numbers below 2^31 by multiplying (Granlund and Montgomery, 1994).
struct FastDivisor {
    int64 divisor, multiplier, shift;

    // Returns the remainder, and leaves the quotient.
    __device__ int divide(int& number) const {
        int quotient = (__umulhi(number, static_cast<uint32>(multiplier)) + number) >> static_cast<int>(shift);
        int remainder = number - quotient * static_cast<int>(divisor);
        number = quotient;
        return remainder;
    }
};

template <int OPERANDS, int RANK>
struct FixedNest {
    int64 origin[OPERANDS], job_stride[OPERANDS];
    struct {
        FastDivisor length;
        int64 stride[OPERANDS];
    } axes[RANK];

    using Offsets = OperandOffsets<OPERANDS>;

    __device__ Offsets start(int job) const {
        Offsets offsets;
#pragma unroll
        for (int operand = 0; operand < OPERANDS; operand++) {
            offsets.of[operand] = origin[operand] + job * job_stride[operand];
        }
        return offsets;
    }

    // Moves on to position number `index` among the axes from FIRST up to END.
    template <int FIRST = 0, int END = RANK>
    __device__ Offsets moved(Offsets offsets, int index) const {
        int moves[OPERANDS] = {};
#pragma unroll
        for (int axis = END - 1; axis >= FIRST; axis--) {
            int steps = axis == FIRST ? index : axes[axis].length.divide(index);
#pragma unroll
            for (int operand = 0; operand < OPERANDS; operand++) {
                moves[operand] += steps * static_cast<int>(axes[axis].stride[operand]);
            }
        }
#pragma unroll
        for (int operand = 0; operand < OPERANDS; operand++) {
            offsets.of[operand] += moves[operand];
        }
        return offsets;
    }
};
