// Division that rounds down, and its remainder, which has the divisor's sign.
#pragma once

#include "common/numbers.cuh"

template <class T>
constexpr bool IS_SIGNED = static_cast<T>(-1) < static_cast<T>(1);

// Whether division towards zero has left a remainder of the wrong sign.
template <class T>
__device__ bool overshoots(T rest, T divisor) {
    if constexpr (IS_SIGNED<T>) {
        return divisor < 0 ? rest > 0 : rest < 0;
    } else {
        return false;
    }
}

template <class Integer>
struct Floored {
    Integer quotient, remainder;
};

// An integer divided by 0 gives 0 and leaves 0, and the least one divided by -1 wraps around.
template <class Integer>
__device__ Floored<Integer> floored(Integer a, Integer b) {
    if constexpr (sizeof(Integer) == sizeof(uint64)) {
        // Outside the branch, the elements of a thread can share the reciprocal of one divisor.
        uint32 low = static_cast<uint32>(a), divisor = static_cast<uint32>(b), whole = low / max(divisor, 1u);
        if (static_cast<uint64>(a | b) >> 32 == 0 && divisor != 0) {
            return {static_cast<Integer>(whole), static_cast<Integer>(low - whole * divisor)};
        }
    }
    if (b == 0) {
        return {};
    }
    if (IS_SIGNED<Integer> && b == static_cast<Integer>(-1)) {
        return {static_cast<Integer>(0 - static_cast<uint64>(a)), 0};
    }
    Integer quotient = a / b, rest = a - quotient * b;
    if (overshoots(rest, b)) {
        quotient--;
        rest += b;
    }
    return {quotient, rest};
}

// A quotient just short of a whole number may round up to it. What that leaves then has the wrong sign.
__device__ inline double floored_quotient(double a, double b) {
    double whole = floor(a / b);
    return overshoots(fma(-whole, b, a), b) ? whole - 1 : whole;
}

template <class Real>
__device__ Real floored_remainder(Real a, Real b) {
    Real rest = fmod(a, b);
    return rest == 0 ? copysign(Real(0), b) : overshoots(rest, b) ? rest + b : rest;
}
