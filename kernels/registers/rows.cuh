// A small matrix in the registers of a few adjacent threads.
#pragma once

#include "common/lanes.cuh"

// A matrix of ROWS x COLUMNS that GROUP threads share: row i is in slot i / GROUP of member i % GROUP. Slots past the
// last row hold zeros.
template <class T, int ROWS, int COLUMNS, int GROUP = 1>
struct Rows {
    static constexpr int SLOTS = (ROWS + GROUP - 1) / GROUP;

    T at[SLOTS][COLUMNS];

    static __device__ int row_in(int slot) { return slot * GROUP + Lanes<GROUP>::member(); }

    // Calls `visit(i, j, entry)` for this thread's entries.
    template <class Visit>
    __device__ void each(Visit visit) {
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
#pragma unroll
            for (int j = 0; j < COLUMNS; j++) {
                visit(row_in(slot), j, at[slot][j]);
            }
        }
    }

    __device__ bool is_all_finite() {
        bool finite = true;
        each([&](int, int, T x) { finite &= is_finite(x); });
        return !Lanes<GROUP>::any(!finite);
    }

    __device__ void blank_if(bool failed) {
        each([&](int, int, T& x) { x = failed ? not_a_number<T>() : x; });
    }
};

// A bit for each row of a matrix.
template <bool IS_WIDE>
struct RowBitsOf {
    using Type = uint32;
};

template <>
struct RowBitsOf<true> {
    using Type = uint64;
};

template <int ROWS>
using RowBits = typename RowBitsOf<(ROWS > 32)>::Type;
