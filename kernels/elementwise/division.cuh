// Division that rounds down, so that the remainder has the divisor's sign.
#pragma once

#include "common/numbers.cuh"

template <class T>
struct Floored {
    T quotient, remainder;
};

// An integer divided by 0 gives 0 and leaves 0, and the least one divided by -1 wraps around.
template <class Integer>
__device__ Floored<Integer> floored(Integer a, Integer b) {
    constexpr bool IS_SIGNED = static_cast<Integer>(-1) < static_cast<Integer>(1);
    if (b == 0) {
        return {};
    }
    Integer quotient = a / b, rest = a % b;
    if constexpr (IS_SIGNED) {
        if (b == -1) {
            return {static_cast<Integer>(0 - static_cast<uint64>(a)), 0};
        }
        if (rest != 0 && (rest < 0) != (b < 0)) {
            quotient--;
            rest += b;
        }
    }
    return {quotient, rest};
}

// Python's method. With an infinity, the standard asks for the plain quotient.
__device__ inline Floored<double> floored(double a, double b) {
    double rest = fmod(a, b);
    bool borrows = rest != 0 && (rest < 0) != (b < 0);
    double quotient = (a - rest) / b - borrows, whole = floor(quotient);
    whole = quotient == 0 ? copysign(0.0, a / b) : whole + (quotient - whole > 0.5);
    return {b == 0 || !isfinite(a) || !isfinite(b) ? a / b : whole,
            rest == 0 ? copysign(0.0, b) : borrows ? rest + b : rest};
}

__device__ inline Floored<double> floored(float a, float b) { return floored(widen(a), widen(b)); }
