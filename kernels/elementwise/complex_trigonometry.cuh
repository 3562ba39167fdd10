// The circular and hyperbolic functions of complex numbers, and their inverses.
//
// The formulas are those of Kahan's "Branch Cuts for Complex Elementary Functions", in which the sign of a zero picks
// the side of a cut. Each circular function is its hyperbolic twin with the axes exchanged, or the other way round.
#pragma once

#include "elementwise/complex_math.cuh"

namespace complex_math {

constexpr double HALF_PI = 1.57079632679489661923;

// From here on, 1 is lost beside a number, and its square would soon overflow.
constexpr double VAST = 0x1p500;

enum class Twin { SINE, COSINE };

template <class Real>
__device__ Complex<Real> swapped(Complex<Real> z) {
    return {z.im, z.re};
}

// A product in which a zero wins over infinity and NaN.
__device__ inline double zero_or_product(double a, double b) {
    return a == 0 || b == 0 ? copysign(0.0, a) * copysign(1.0, b) : a * b;
}

// The hyperbolic cosine and sine of a real number that is no larger than EXPONENTIAL_STEP.
struct Hyperbola {
    double cosh, sinh;
};

__device__ __noinline__ inline Hyperbola hyperbola_at(double x) {
    double grown = expm1(fabs(x)), shrunk = grown / (grown + 1);
    return {1 + grown * shrunk / 2, copysign((grown + shrunk) / 2, x)};
}

// sinh or cosh.
__device__ __noinline__ inline complex128 hyperbolic(complex128 z, Twin twin) {
    if (fabs(z.re) > EXPONENTIAL_STEP) {
        complex128 half = exponential({fabs(z.re), z.im}, 0.5);
        double sign = copysign(1.0, z.re);
        return twin == Twin::SINE ? complex128{sign * half.re, half.im} : complex128{half.re, sign * half.im};
    }
    Hyperbola at = hyperbola_at(z.re);
    complex128 phase = cis(z.im);
    return {zero_or_product(twin == Twin::SINE ? at.sinh : at.cosh, phase.re),
            zero_or_product(twin == Twin::SINE ? at.cosh : at.sinh, phase.im)};
}

__device__ __noinline__ inline complex128 hyperbolic_tangent(complex128 z) {
    // Past this, the real part rounds to 1.
    constexpr double FLAT = 22;
    if (isinf(z.re)) {
        return {copysign(1.0, z.re), copysign(0.0, z.im)};
    }
    complex128 phase = cis(z.im);
    if (fabs(z.re) > FLAT && isfinite(z.im)) {
        return {copysign(1.0, z.re), 4 * phase.re * phase.im * exponential({-2 * fabs(z.re), 0}).re};
    }
    Hyperbola at = hyperbola_at(z.re);
    double divisor = at.sinh * at.sinh + phase.re * phase.re;
    return {z.re == 0 ? z.re : at.sinh * at.cosh / divisor, z.im == 0 ? z.im : phase.re * phase.im / divisor};
}

// asin or acos.
__device__ __noinline__ inline complex128 arc(complex128 z, Twin twin) {
    double angle, height;
    if (larger_part(z) > VAST) {
        angle = angle_of(twin == Twin::SINE ? complex128{fabs(z.im), z.re} : complex128{z.re, fabs(z.im)});
        height = copysign(logarithm(z).re + LN_2, z.im);
    } else {
        complex128 below = root({1 - z.re, -z.im}), above = root({1 + z.re, z.im});
        double stretch = below.re * above.im - below.im * above.re;
        angle = twin == Twin::SINE ? angle_of({below.re * above.re - below.im * above.im, z.re})
                                   : 2 * angle_of({above.re, below.re});
        height = asinh(stretch);
    }
    return twin == Twin::SINE ? complex128{z.re == 0 ? z.re : angle, height}
                              : complex128{z.re == 0 ? HALF_PI : angle, -height};
}

__device__ inline complex128 area_cosine(complex128 z) {
    complex128 turned = arc(z, Twin::COSINE);
    return {fabs(turned.im), copysign(turned.re, z.im)};
}

__device__ __noinline__ inline complex128 area_tangent(complex128 z) {
    double x = fabs(z.re), y = fabs(z.im), size;
    if (larger_part(z) > VAST) {
        double half = modulus(z * 0.5);
        size = isinf(half) ? 0 : x / half / half / 4;
        return {copysign(size, z.re), isnan(y) || (isnan(x) && !isinf(y)) ? x + y : copysign(HALF_PI, z.im)};
    }
    if (x == 1 && y < 1 / VAST) {
        size = (LN_2 - logarithm({y, 0}).re) / 2;
    } else {
        size = x == 0 ? x : log_of_modulus(4 * x / ((1 - x) * (1 - x) + y * y)) / 2;
    }
    return {copysign(size, z.re), angle_of({(1 - x) * (1 + x) - y * y, 2 * z.im}) / 2};
}

}  // namespace complex_math
