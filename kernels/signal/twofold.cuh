// Numbers of about 106 bits, as the sum of two doubles, for sums of products that cancel. See Ogita, Rump and Oishi,
// "Accurate sum and dot product" (2005).
#pragma once

#include "common/numbers.cuh"

struct Twofold {
    double high, low;
};

// The rounded sum, and what rounding took from it. The intrinsics keep the compiler from contracting anything.
__device__ inline Twofold exact_sum(double a, double b) {
    double sum = __dadd_rn(a, b), from_b = __dsub_rn(sum, a);
    return {sum, __dadd_rn(__dsub_rn(a, __dsub_rn(sum, from_b)), __dsub_rn(b, from_b))};
}

__device__ inline Twofold operator-(Twofold x) { return {-x.high, -x.low}; }

// With this, `plus_product` takes real and complex twofold numbers. A sum must be settled before it is a factor.
__device__ inline Twofold fma(Twofold a, Twofold b, Twofold c) {
    double product = __dmul_rn(a.high, b.high);
    double rest = fma(a.low, b.high, fma(a.high, b.low, fma(a.high, b.high, -product)));
    Twofold sum = exact_sum(c.high, product);
    return {sum.high, c.low + (sum.low + rest)};
}

// The same number, whose high part is as near to it as a double can be. An infinity leaves NaN in the low part.
__device__ inline Twofold settled(Twofold x) {
    return isfinite(x.high) ? exact_sum(x.high, x.low) : Twofold{x.high, 0};
}
__device__ inline Complex<Twofold> settled(Complex<Twofold> x) { return {settled(x.re), settled(x.im)}; }

__device__ inline double rounded(Twofold x) { return settled(x).high; }
__device__ inline complex128 rounded(Complex<Twofold> x) { return {rounded(x.re), rounded(x.im)}; }

__device__ inline Twofold twofold(double x) { return {x, 0}; }
__device__ inline Complex<Twofold> twofold(complex128 x) { return {twofold(x.re), twofold(x.im)}; }

template <class Number>
using TwofoldOf = decltype(twofold(Number{}));
