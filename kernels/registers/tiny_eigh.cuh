// Eigenvalues, least first, and eigenvectors of a Hermitian matrix so small that a thread holds it, by the cyclic
// Jacobi method: each rotation zeroes a pair of entries, and their product is the eigenvectors.
#pragma once

#include "linalg/jacobi.cuh"
#include "registers/tiny.cuh"

// Works on the upper triangle. Returns whether it rotated anything.
template <class T, int N>
__device__ bool sweep_entries(Rows<T, N, N>& a, Rows<T, N, N>& v) {
    bool rotated = false;
    each_pair<N>([&](int p, int q) {
        RealOf<T> alpha = real_part(a.at[p][p]), beta = real_part(a.at[q][q]);
        RealOf<T> rounding = EPSILON<T> * EPSILON<T> / 4 * fabs(alpha * beta);
        if (squared_magnitude(a.at[p][q]) > fmax(rounding, LEAST_SQUARE<T>)) {
            Rotation<T> rotation(alpha, beta, a.at[p][q]);
            a.at[p][p] = convert<T>(alpha - rotation.shift);
            a.at[q][q] = convert<T>(beta + rotation.shift);
            a.at[p][q] = T{};
#pragma unroll
            for (int i = 0; i < N; i++) {
                if (i != p && i != q) {
                    T x = i < p ? a.at[i][p] : conjugate(a.at[p][i]);
                    T y = i < q ? a.at[i][q] : conjugate(a.at[q][i]);
                    rotation.apply(x, y);
                    a.at[min(i, p)][max(i, p)] = i < p ? x : conjugate(x);
                    a.at[min(i, q)][max(i, q)] = i < q ? y : conjugate(y);
                }
                rotation.apply(v.at[i][p], v.at[i][q]);
            }
            rotated = true;
        }
    });
    return rotated;
}

template <class T, int N, bool FROM_UPPER>
struct TinyEigh {
    using Real = RealOf<T>;

    Rows<Real, 1, N> values;
    Rows<T, N, N> vectors = identity<T, N, N>();
    ItemStatus status;

    __device__ explicit TinyEigh(const Rows<T, N, N>& given) {
        Rows<T, N, N> a;
        a.each([&](int i, int j, T& entry) {
            T upper = FROM_UPPER ? given.at[i][j] : conjugate(given.at[j][i]);
            entry = j < i ? T{} : j == i ? convert<T>(real_part(upper)) : upper;
        });
        bool finite = a.is_all_finite();
        Real scale = normalise(a, [](int) { return true; });
        status = sweep_until_still(finite, [&] { return sweep_entries(a, vectors); });

        values.each([&](int, int j, Real& value) { value = real_part(a.at[j][j]) * scale; });
        each_pair<N>([&](int p, int q) {
            bool disordered = values.at[0][q] < values.at[0][p];
            exchange_columns_if(disordered, values, p, q);
            exchange_columns_if(disordered, vectors, p, q);
        });
        values.blank_if(status != STATUS_OK);
        vectors.blank_if(status != STATUS_OK);
    }
};
