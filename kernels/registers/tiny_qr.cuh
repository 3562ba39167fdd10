// A = Q R for a matrix so small that a thread holds it. Q has BASIS columns.
#pragma once

#include "registers/tiny.cuh"

template <class T, int ROWS, int COLUMNS, int BASIS>
struct TinyQr {
    Rows<T, ROWS, BASIS> q;
    Rows<T, BASIS, COLUMNS> r;
    ItemStatus status;

    __device__ explicit TinyQr(Rows<T, ROWS, COLUMNS> a) {
        bool finite = a.is_all_finite();
        // Scaling a column scales that of R, and leaves Q alone.
        RealOf<T> scales[COLUMNS];
#pragma unroll
        for (int column = 0; column < COLUMNS; column++) {
            scales[column] = normalise(a, [&](int j) { return j == column; });
        }
        q = factorise_qr<BASIS>(a);
        r.each([&](int i, int j, T& entry) { entry = j >= i ? a.at[i][j] * scales[j] : T{}; });
        q.blank_if(!finite);
        r.blank_if(!finite);
        status = finite ? STATUS_OK : STATUS_NON_FINITE;
    }
};
