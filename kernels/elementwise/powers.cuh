// Real numbers to a power, exact wherever the exponent is whole and the result can be held.
#pragma once

#include "common/numbers.cuh"

template <class Real>
__device__ bool is_whole(Real x, double largest) {
    return x == rint(x) && fabs(x) <= static_cast<Real>(largest);
}

// The base to the size of a whole exponent that is not 0, by squaring.
template <class T>
__device__ T multiplied_out(T base, double exponent) {
    int64 count = static_cast<int64>(fabs(exponent));
    T result = base;
#pragma unroll 1
    for (int bit = 62 - __clzll(count); bit >= 0; bit--) {
        result = result * result;
        result = count >> bit & 1 ? result * base : result;
    }
    return result;
}

// CUDA's pow may be a digit off, even for the square of a small integer. So whole exponents multiply out, with digits
// to spare. Past this one, only a power of 1 or -1 can be held exactly.
constexpr int MAX_MULTIPLIED_EXPONENT = 1074;

// A number as the sum of a double and what that has rounded away.
struct DoubleDouble {
    double high, low;

    __device__ DoubleDouble operator*(DoubleDouble other) const {
        double product = __dmul_rn(high, other.high);
        double rest = fma(high, other.low, fma(low, other.high, fma(high, other.high, -product)));
        double sum = product + rest;
        return {sum, rest - (sum - product)};
    }

    __device__ double reciprocal() const {
        double estimate = 1 / high;
        return fma(fma(-low, estimate, fma(-high, estimate, 1.0)), estimate, estimate);
    }
};

__device__ inline float real_power(float base, float exponent) {
    if (exponent == 0 || !is_whole(exponent, MAX_MULTIPLIED_EXPONENT)) {
        return powf(base, exponent);
    }
    double result = multiplied_out<double>(base, exponent);
    return static_cast<float>(exponent < 0 ? 1 / result : result);
}

__device__ inline double real_power(double base, double exponent) {
    if (exponent == 0 || !is_whole(exponent, MAX_MULTIPLIED_EXPONENT) || base == 0 || !isfinite(base)) {
        return pow(base, exponent);
    }
    // Within a factor of 1.5 of 1, so that its powers stay far from both ends of the range.
    int shift = ilogb(base);
    shift += fabs(shifted(base, -shift)) > 1.5;
    DoubleDouble result = multiplied_out(DoubleDouble{shifted(base, -shift), 0}, exponent);
    return shifted(exponent < 0 ? result.reciprocal() : result.high, shift * static_cast<int>(exponent));
}
