// Logarithms that are whole at the powers of their base. CUDA's can miss by a rounding, which floor() makes a whole
// one.
#pragma once

#include "common/numbers.cuh"

// CUDA's own is exact at powers of two in single precision.
__device__ inline float binary_logarithm(float x) { return log2f(x); }

__device__ inline double binary_logarithm(double x) {
    double estimate = log2(x);
    double whole = rint(estimate);
    return fabs(estimate - whole) < 0x1p-40 && x == scalbn(1.0, static_cast<int>(whole)) ? whole : estimate;
}

// Neither x nor exp10() need be the power exactly, so they may differ by a rounding.
__device__ inline double decimal_logarithm(double x) {
    double estimate = log10(x);
    double whole = rint(estimate);
    return fabs(estimate - whole) < 0x1p-50 * fabs(whole) && fabs(x - exp10(whole)) <= 0x1p-52 * x ? whole : estimate;
}

__device__ inline float decimal_logarithm(float x) {
    float estimate = log10f(x);
    float whole = rintf(estimate);
    return fabsf(estimate - whole) < 0x1p-21f * fabsf(whole) ? static_cast<float>(log10(static_cast<double>(x)))
                                                             : estimate;
}
