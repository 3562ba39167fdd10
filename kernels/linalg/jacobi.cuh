// What the Jacobi methods share. They scale a matrix so that its largest entry is near 1.
#pragma once

#include "linalg/scaling.cuh"

// Convergence is quadratic, and takes about ten.
constexpr int MAX_SWEEPS = 60;

// An entry, or a column, with a smaller square is left as it is.
template <class T>
constexpr RealOf<T> LEAST_SQUARE = EPSILON<T> * EPSILON<T> * EPSILON<T> * EPSILON<T>;

// For a matrix that one thread holds. `sweep()` returns whether it rotated anything.
template <class Sweep>
__device__ ItemStatus sweep_until_still(bool finite, Sweep sweep) {
    bool moving = finite;
#pragma unroll 1
    for (int sweeps = 0; moving && sweeps < MAX_SWEEPS; sweeps++) {
        moving = sweep();
    }
    return !finite ? STATUS_NON_FINITE : moving ? STATUS_NO_CONVERGENCE : STATUS_OK;
}

// Of two columns: with themselves, and with each other.
template <class Sum>
struct Products {
    RealOf<Sum> alpha, beta;
    Sum gamma;

    __device__ void add(Sum x, Sum y) {
        alpha += squared_magnitude(x);
        beta += squared_magnitude(y);
        gamma = plus_product(gamma, conjugate(x), y);
    }

    __device__ Products operator+(Products other) const {
        return {alpha + other.alpha, beta + other.beta, gamma + other.gamma};
    }

    // Whether the columns are further from orthogonal than the rounding of their entries, and of these sums.
    template <class T>
    __device__ bool need_rotation(int rows) const {
        using Real = RealOf<Sum>;
        Real down = Scale<Real>(magnitude(gamma)).down;
        Real tolerance = fmax(Real(4 * EPSILON<T> * EPSILON<T>), rows * EPSILON<Sum> * EPSILON<Sum>);
        return fmin(alpha, beta) > LEAST_SQUARE<T> &&
               squared_magnitude(gamma * down) > tolerance * (alpha * down) * (beta * down);
    }
};

// The unitary J for which J' [alpha, gamma; gamma', beta] J is diag(alpha - shift, beta + shift).
template <class T>
struct Rotation {
    using Real = RealOf<T>;

    // The versine is 1 - cosine. A small angle's cosine would round to 1, and the columns grow with each rotation.
    Real versine, shift;
    T sine;

    __device__ Rotation(Real alpha, Real beta, T gamma) {
        Real half_gap = (beta - alpha) / 2;
        Real down = Scale<Real>(max(magnitude(half_gap), magnitude(gamma))).down;
        half_gap *= down;
        Real radius = sqrt(half_gap * half_gap + squared_magnitude(gamma * down));
        T tangent = gamma * down * (1 / (half_gap + copysign(radius, half_gap)));
        Real secant = sqrt(1 + squared_magnitude(tangent)), factor = 1 / (secant * (1 + secant));
        versine = squared_magnitude(tangent) * factor;
        sine = tangent - tangent * versine;
        shift = real_part(tangent * conjugate(gamma));
    }

    // To a row's entries in the two columns.
    __device__ void apply(T& p, T& q) const {
        T rotated = p - plus_product(p * versine, conjugate(sine), q);
        q = q - minus_product(q * versine, sine, p);
        p = rotated;
    }
};
