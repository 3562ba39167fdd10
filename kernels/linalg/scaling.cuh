// Keeps the arithmetic of a factorisation clear of overflow and underflow.
#pragma once

#include "common/numbers.cuh"

template <class T>
constexpr RealOf<T> EPSILON = IS_SINGLE<T> ? 0x1p-23 : 0x1p-52;

// A smaller sum of squares may have lost digits to underflow, and is nothing beside an entry of 1.
template <class T>
constexpr RealOf<T> NEGLIGIBLE_SQUARE = IS_SINGLE<T> ? 0x1p-100 : 0x1p-960;

// Magnitudes as integers. That order is total, so threads agree on the largest even among NaNs. A double keeps its
// leading 31 bits, and is 0 only if it is zero.
__device__ inline unsigned magnitude(float x) { return __float_as_int(x) & 0x7fffffff; }

__device__ inline unsigned magnitude(double x) { return (__double2hiint(x) & 0x7fffffff) | (__double2loint(x) != 0); }

template <class Real>
__device__ unsigned magnitude(Complex<Real> x) {
    return max(magnitude(x.re), magnitude(x.im));
}

// Where a magnitude has its exponent, and what is added to that.
template <class T>
constexpr int EXPONENT_SHIFT = IS_SINGLE<T> ? 23 : 20;

template <class T>
constexpr int EXPONENT_BIAS = IS_SINGLE<T> ? 127 : 1023;

// The magnitude of two to a power.
template <class T, int EXPONENT>
constexpr unsigned MAGNITUDE_AT = static_cast<unsigned>(EXPONENT + EXPONENT_BIAS<T>) << EXPONENT_SHIFT<T>;

// Infinity has it, and NaN more.
template <class T>
constexpr unsigned NON_FINITE_MAGNITUDE = MAGNITUDE_AT<T, EXPONENT_BIAS<T> + 1>;

// The power of two that brings a magnitude near 1, and its reciprocal. Multiplying by them is exact.
template <class Real>
struct Scale {
    Real down, up;

    __device__ explicit Scale(unsigned largest) {
        constexpr int SHIFT = EXPONENT_SHIFT<Real>;
        constexpr unsigned BIAS = EXPONENT_BIAS<Real>;
        unsigned exponent = min(max(largest >> SHIFT, 1u), 2 * BIAS - 1);
        down = with_leading_bits((2 * BIAS - exponent) << SHIFT);
        up = with_leading_bits(exponent << SHIFT);
    }

    static __device__ Real with_leading_bits(int bits) {
        return IS_SINGLE<Real> ? __int_as_float(bits) : static_cast<Real>(__hiloint2double(bits, 0));
    }
};

// 1 / x to within a rounding, for an x near 1. It is Newton's method as in a division, without the branch that a
// division has for extreme numbers.
__device__ inline float reciprocal_near_one(float x) {
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return fma(guess, fma(-x, guess, 1.0f), guess);
}

__device__ inline double reciprocal_near_one(double x) {
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    double error = fma(-x, guess, 1.0);
    guess = fma(guess, fma(error, error, error), guess);
    return fma(guess, fma(-x, guess, 1.0), guess);
}

// Divides many numbers by one, for the price of one division. A quotient is corrected by its remainder, so an exact
// one comes out exact, and a repeated real row cancels to zero.
template <class T>
struct Divisor {
    RealOf<T> down;
    T scaled, reciprocal;

    __device__ explicit Divisor(T x) : down(Scale<RealOf<T>>(magnitude(x)).down), scaled(x * down) {
        if constexpr (sizeof(T) == sizeof(RealOf<T>)) {
            reciprocal = reciprocal_near_one(scaled);
        } else {
            reciprocal = conjugate(scaled) * reciprocal_near_one(squared_magnitude(scaled));
        }
    }

    // For a quotient that is not far above 1.
    __device__ T into_smaller(T x) const {
        T quotient = x * down * reciprocal;
        return plus_product(quotient, minus_product(x * down, quotient, scaled), reciprocal);
    }

    __device__ T into(T x) const {
        T corrected = into_smaller(x);
        return is_finite(corrected) ? corrected : x * reciprocal * down;
    }
};
