// What the two Jacobi methods share: the rotation, and an order of pairs in which many can be rotated at once.
#pragma once

#include "team.cuh"

// Convergence is quadratic, and takes about ten.
constexpr int MAX_SWEEPS = 60;

template <class T>
constexpr double EPSILON = sizeof(RealOf<T>) == sizeof(float) ? 0x1p-23 : 0x1p-52;

// A round-robin tournament of n columns: the pairs of a round are disjoint, and a sweep of all rounds has every pair.
struct Tournament {
    int n, pairs, rounds;

    __device__ explicit Tournament(int64 columns)
        : n(static_cast<int>(columns)), pairs((n + 1) / 2), rounds(2 * pairs - 1) {}

    // Returns false for the column that sits a round out when n is odd.
    __device__ bool match(int round, int pair, int& p, int& q) const {
        p = pair == 0 ? rounds : (round + pair) % rounds;
        q = (round + rounds - pair) % rounds;
        return pair < pairs && p < n;
    }
};

// The unitary J for which J' [alpha, gamma; gamma', beta] J is diag(alpha - shift, beta + shift).
template <class T>
struct Rotation {
    double cosine, shift;
    Wide<T> sine;

    static __device__ Rotation diagonalising(double alpha, double beta, Wide<T> gamma) {
        double size = absolute(gamma);
        double zeta = (beta - alpha) / (2 * size);
        double tangent = copysign(1.0, zeta) / (fabs(zeta) + hypot(1.0, zeta));
        double cosine = 1 / sqrt(1 + tangent * tangent);
        return {cosine, tangent * size, gamma * (cosine * tangent / size)};
    }

    // The same rotation, for rows in place of columns.
    __device__ Rotation for_rows() const { return {cosine, shift, conjugate(sine)}; }

    __device__ void apply(Squad squad, T* p, T* q, int64 length, int64 stride = 1) const {
        for (int64 i = squad.member; i < length; i += squad.size) {
            Wide<T> x = widen(p[i * stride]);
            Wide<T> y = widen(q[i * stride]);
            p[i * stride] = convert<T>(x * cosine - conjugate(sine) * y);
            q[i * stride] = convert<T>(sine * x + y * cosine);
        }
    }
};

template <class T>
__device__ void set_identity(Team team, T* matrix, int64 n) {
    for (int64 i = team.member; i < n * n; i += team.size) {
        matrix[i] = convert<T>(i % (n + 1) == 0 ? 1 : 0);
    }
}

// The place of entry j once n values are sorted, least first. Equal values keep their order.
template <class ValueAt>
__device__ int64 place_of(int j, int n, ValueAt value_at) {
    int place = 0;
    for (int other = 0; other < n; other++) {
        place += value_at(other) < value_at(j) || (value_at(other) == value_at(j) && other < j);
    }
    return place;
}
