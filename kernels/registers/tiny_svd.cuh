// A = U S V' for a matrix that is not wide, and so small that a thread holds it. The method is that of svd.cu. U has
// BASIS columns. The compiler drops the work for the vectors if nothing reads them.
#pragma once

#include "linalg/jacobi.cuh"
#include "registers/tiny.cuh"

// Returns whether it rotated anything.
template <class T, int ROWS, int COLUMNS>
__device__ bool sweep_columns(Rows<T, ROWS, COLUMNS>& a, Rows<T, COLUMNS, COLUMNS>& v) {
    bool rotated = false;
    each_pair<COLUMNS>([&](int p, int q) {
        Products<T> sums = {};
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            sums.add(a.at[i][p], a.at[i][q]);
        }
        if (sums.template need_rotation<T>(ROWS)) {
            Rotation<T> rotation(sums.alpha, sums.beta, sums.gamma);
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                rotation.apply(a.at[i][p], a.at[i][q]);
                if (i < COLUMNS) {
                    rotation.apply(v.at[i][p], v.at[i][q]);
                }
            }
            rotated = true;
        }
    });
    return rotated;
}

template <class T, int ROWS, int COLUMNS, int BASIS>
struct TinySvd {
    using Real = RealOf<T>;

    Rows<T, ROWS, BASIS> u;
    Rows<Real, 1, COLUMNS> values;
    Rows<T, COLUMNS, COLUMNS> vh;
    ItemStatus status;

    __device__ explicit TinySvd(Rows<T, ROWS, COLUMNS> a) {
        bool finite = a.is_all_finite();
        Real scale = normalise(a, [](int) { return true; });
        auto v = identity<T, COLUMNS, COLUMNS>();
        status = sweep_until_still(finite, [&] { return sweep_columns(a, v); });

        values.each([&](int, int column, Real& value) {
            Real own_scale = normalise(a, [&](int j) { return j == column; }), sum = 0;
            a.each([&](int, int j, T entry) { sum = j == column ? sum + squared_magnitude(entry) : sum; });
            value = sqrt(sum) * own_scale;
        });
        each_pair<COLUMNS>([&](int p, int q) {
            bool disordered = values.at[0][p] < values.at[0][q];
            exchange_columns_if(disordered, values, p, q);
            exchange_columns_if(disordered, a, p, q);
            exchange_columns_if(disordered, v, p, q);
        });
        values.each([&](int, int, Real& value) { value *= scale; });
        u = factorise_qr<BASIS>(a);
        u.each(
            [&](int, int j, T& entry) { entry = j < COLUMNS && real_part(a.at[j][j % COLUMNS]) < 0 ? -entry : entry; });
        vh.each([&](int i, int j, T& entry) { entry = conjugate(v.at[j][i]); });
        values.blank_if(status != STATUS_OK);
        u.blank_if(status != STATUS_OK);
        vh.blank_if(status != STATUS_OK);
    }
};
