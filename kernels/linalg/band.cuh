// What the two kernels for tridiagonal systems share.
#pragma once
#include "common/loop_nest.cuh"

template <class T>
struct alignas(16) BandRow {
    T first, second, third, side;
};

// A loop nest finds each system in the first four.
template <class T>
struct Bands {
    const T *below, *diagonal, *above, *sides;
    T* target;
    int64 order, columns;

    __device__ BandRow<T> row_at(const OperandOffsets<4>& at, int64 row, int64 column) const {
        return {row > 0 ? below[at.of[0] + row - 1] : T{}, diagonal[at.of[1] + row],
                row < order - 1 ? above[at.of[2] + row] : T{}, sides[at.of[3] + row * columns + column]};
    }
};

// What has been seen of one system. They start as 0.
struct Findings {
    // A row's diagonal entry is less than the other two together, equal to them, or more.
    static constexpr unsigned UNSAFE = 1, TIE = 2, MARGIN = 4;
    // An entry beside the diagonal is zero.
    static constexpr unsigned GAP = 8;

    unsigned bits;

    // A matrix that is strictly or irreducibly diagonally dominant is regular, and needs no pivots.
    __device__ bool show_solved() const {
        return !(bits & UNSAFE) && (!(bits & TIE) || (bits & MARGIN && !(bits & GAP)));
    }

    __device__ void note(unsigned found) {
        if ((*static_cast<volatile unsigned*>(&bits) & found) != found) {
            atomicOr(&bits, found);
        }
    }
};
