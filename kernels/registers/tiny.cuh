// Operations on a matrix that one thread holds whole, in registers.
#pragma once

#include "linalg/reflector.cuh"
#include "registers/rows.cuh"

template <class T, int ROWS, int COLUMNS>
__device__ Rows<T, ROWS, COLUMNS> identity() {
    Rows<T, ROWS, COLUMNS> matrix;
    matrix.each([](int i, int j, T& entry) { entry = convert<T>(i == j ? 1 : 0); });
    return matrix;
}

// Brings the largest entry of the columns that are `chosen` near 1, and returns the factor that undoes that.
template <class T, int ROWS, int COLUMNS, class Chosen>
__device__ RealOf<T> normalise(Rows<T, ROWS, COLUMNS>& a, Chosen chosen) {
    unsigned largest = 0;
    a.each([&](int, int j, T entry) { largest = chosen(j) ? max(largest, magnitude(entry)) : largest; });
    Scale<RealOf<T>> scale(largest);
    a.each([&](int, int j, T& entry) { entry = chosen(j) ? entry * scale.down : entry; });
    return scale.up;
}

template <class T, int ROWS, int COLUMNS>
__device__ void exchange_columns_if(bool wanted, Rows<T, ROWS, COLUMNS>& a, int p, int q) {
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        T first = a.at[i][p], second = a.at[i][q];
        a.at[i][p] = wanted ? second : first;
        a.at[i][q] = wanted ? first : second;
    }
}

// Calls `visit(p, q)` for each p < q. Ordering each pair in turn sorts.
template <int N, class Visit>
__device__ void each_pair(Visit visit) {
#pragma unroll
    for (int index = 0; index < N * N; index++) {
        if (index / N < index % N) {
            visit(index / N, index % N);
        }
    }
}

// Multiplies the columns from `first` on by I - tau v v', where v is column k of `reflectors` under an implied 1.
template <class T, int ROWS, int COLUMNS, int OTHERS>
__device__ void reflect(const Rows<T, ROWS, COLUMNS>& reflectors, int k, T tau, Rows<T, ROWS, OTHERS>& a, int first) {
#pragma unroll
    for (int j = 0; j < OTHERS; j++) {
        if (j >= first) {
            T dot = a.at[k][j];
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                dot = i > k ? plus_product(dot, conjugate(reflectors.at[i][k]), a.at[i][j]) : dot;
            }
            dot = tau * dot;
            a.at[k][j] = a.at[k][j] - dot;
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                a.at[i][j] = i > k ? minus_product(a.at[i][j], reflectors.at[i][k], dot) : a.at[i][j];
            }
        }
    }
}

// QR with LAPACK's reflectors, and so with its signs, of a matrix whose columns are each normalised. Leaves R on and
// above the diagonal, and returns the first BASIS columns of Q.
template <int BASIS, class T, int ROWS, int COLUMNS>
__device__ Rows<T, ROWS, BASIS> factorise_qr(Rows<T, ROWS, COLUMNS>& a) {
    constexpr int STEPS = ROWS < COLUMNS ? ROWS : COLUMNS;
    T taus[STEPS];
#pragma unroll
    for (int k = 0; k < STEPS; k++) {
        RealOf<T> below = 0;
        a.each([&](int i, int j, T entry) { below = j == k && i > k ? below + squared_magnitude(entry) : below; });
        Reflector<T> reflector(a.at[k][k], below);
        a.each([&](int i, int j, T& entry) { entry = j == k && i > k ? entry * reflector.factor : entry; });
        a.at[k][k] = convert<T>(reflector.beta);
        taus[k] = reflector.tau;
        reflect(a, k, conjugate(taus[k]), a, k + 1);
    }
    auto q = identity<T, ROWS, BASIS>();
#pragma unroll
    for (int k = STEPS - 1; k >= 0; k--) {
        reflect(a, k, taus[k], q, k);
    }
    return q;
}
