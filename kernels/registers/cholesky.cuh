// The lower Cholesky factor of a matrix in registers, from its lower triangle.
//
// GROUP adjacent threads share the matrix, each with a few whole rows. Each step divides a column by the root of its
// diagonal entry, and shuffles it round to update the columns to its right. The whole warp must make each call.
//
// The updates of a tiny diagonal entry would be subnormal, and lose digits. So its row and its column are multiplied by
// a power of two, and that row of the factor is divided by it afterwards.
#pragma once

#include "linalg/scaling.cuh"
#include "registers/rows.cuh"

template <class T>
__device__ T lower_part(int i, int j, T entry) {
    return j < i ? entry : j == i ? convert<T>(real_part(entry)) : T{};
}

// The numbers of Factorisations.liftsOf.
template <class T>
constexpr RealOf<T> LIFT = IS_SINGLE<T> ? 0x1p40 : 0x1p300;

template <class T>
__device__ bool is_tiny(T diagonal) {
    constexpr int TINY = IS_SINGLE<T> ? -90 : -900;
    return magnitude(real_part(diagonal)) < MAGNITUDE_AT<T, TINY>;
}

template <class T>
__device__ T lifted(T entry, bool by_row, bool by_column) {
    return entry * (by_row ? LIFT<T> : 1) * (by_column ? LIFT<T> : 1);
}

template <class T>
__device__ T lowered(T entry, bool by_row) {
    return entry * (by_row ? 1 / LIFT<T> : 1);
}

// Factorises the top square, and solves for any rows below it. Returns whether the square was positive definite.
template <class T, int ROWS, int N, int GROUP>
__device__ bool factorise(Rows<T, ROWS, N, GROUP>& a) {
    using Real = RealOf<T>;
    bool definite = true;
#pragma unroll
    for (int k = 0; k < N; k++) {
        Real square = Lanes<GROUP>::from(k, real_part(a.at[k / GROUP][k]));
        // Only an indefinite matrix can overflow, and that leaves a NaN or a negative number here.
        definite &= square > 0;
        Real root = sqrt(square), reciprocal = 1 / root;
#pragma unroll
        for (int slot = k / GROUP; slot < a.SLOTS; slot++) {
            T quotient = a.at[slot][k] * reciprocal;
            quotient = quotient + (a.at[slot][k] - quotient * root) * reciprocal;
            a.at[slot][k] = a.row_in(slot) == k ? convert<T>(root) : quotient;
        }
#pragma unroll
        for (int j = k + 1; j < N; j++) {
            T factor = conjugate(Lanes<GROUP>::from(j, a.at[j / GROUP][k]));
#pragma unroll
            for (int slot = j / GROUP; slot < a.SLOTS; slot++) {
                a.at[slot][j] = minus_product(a.at[slot][j], a.at[slot][k], factor);
            }
        }
    }
    a.each([](int i, int j, T& entry) { entry = j <= i ? entry : T{}; });
    return definite;
}

__device__ inline ItemStatus status_of_cholesky(bool finite, bool definite) {
    return !finite ? STATUS_NON_FINITE : definite ? STATUS_OK : STATUS_NOT_POSITIVE_DEFINITE;
}

template <class T, int N, int GROUP>
struct Cholesky {
    Rows<T, N, N, GROUP> factor;
    ItemStatus status;

    __device__ explicit Cholesky(const Rows<T, N, N, GROUP>& given) : factor(given) {
        RowBits<N> tiny = 0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            tiny |= Lanes<GROUP>::member() == k % GROUP && is_tiny(factor.at[k / GROUP][k]) ? RowBits<N>{1} << k : 0;
        }
        factor.each([](int i, int j, T& entry) { entry = lower_part(i, j, entry); });
        bool finite = factor.is_all_finite();
        bool lifts = __any_sync(WHOLE_WARP, tiny != 0);
        if (lifts) {
            tiny = Lanes<GROUP>::united(tiny);
            factor.each([&](int i, int j, T& entry) { entry = lifted(entry, tiny >> i & 1, tiny >> j & 1); });
        }
        status = status_of_cholesky(finite, factorise(factor));
        if (lifts) {
            factor.each([&](int i, int, T& entry) { entry = lowered(entry, tiny >> i & 1); });
        }
        factor.blank_if(status != STATUS_OK);
    }
};
