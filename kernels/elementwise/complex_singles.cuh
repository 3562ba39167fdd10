// Functions of ordinary complex64 numbers, in single precision. Each says which numbers it takes. The others lie near
// a zero, a branch point or an end of the range, and go to the functions in double precision.
#pragma once
#include "elementwise/complex_trigonometry.cuh"
#include "elementwise/logarithms.cuh"

namespace complex_singles {

using complex_math::root_of_ordinary;
using complex_math::swapped;
using complex_math::Twin;

__device__ inline float square_of(complex64 z) { return fma(z.re, z.re, z.im * z.im); }

// False for NaN too.
__device__ inline bool is_ordinary(complex64 z) { return square_of(z) >= 0x1p-60f && square_of(z) <= 0x1p60f; }

// For those that grow or shrink exponentially with the real part.
__device__ inline bool is_modest(complex64 z) { return is_ordinary(z) && fabsf(z.re) < 80; }

// For the tangent, whose real part must round to 1 past this.
__device__ inline bool is_sloping(complex64 z) { return is_ordinary(z) && fabsf(z.re) < 8; }

// For the inverse functions, which have their branch points at 1 and -1.
__device__ inline bool is_clear_of_ones(complex64 z) { return is_ordinary(z) && is_ordinary({1 - fabsf(z.re), z.im}); }

__device__ inline bool is_clear_of_minus_one(complex64 z) { return is_ordinary(z) && is_ordinary({1 + z.re, z.im}); }

__device__ inline float angle_of(complex64 z) { return atan2f(z.im, z.re); }

__device__ inline complex64 cis(float angle) {
    complex64 z;
    sincosf(angle, &z.im, &z.re);
    return z;
}

__device__ inline complex64 root(complex64 z) {
    float major = root_of_ordinary((fabsf(z.re) + root_of_ordinary(square_of(z))) / 2), minor = z.im / (2 * major);
    return z.re < 0 ? complex64{fabsf(minor), copysignf(major, z.im)} : complex64{major, minor};
}

__device__ inline complex64 exponential(complex64 z) { return cis(z.im) * expf(z.re); }

__device__ inline complex64 exponential_minus_one(complex64 z) {
    complex64 phase = cis(z.im);
    float versine = phase.re > 0 ? phase.im * phase.im / (1 + phase.re) : 1 - phase.re;
    return {fma(expm1f(z.re), phase.re, -versine) + 0.0f, expf(z.re) * phase.im};
}

// What rounding a squared modulus has taken from its logarithm, given its excess over 1. It matters only near 1.
__device__ inline float lost_by(float square, float excess) {
    return fabsf(square - 1) < 0.25f ? (excess - (square - 1)) * (2 - square) : 0;
}

// `of_real` is the logarithm to some base, and `unit` its value at e.
template <class OfReal>
__device__ complex64 logarithm(complex64 z, OfReal of_real, float unit) {
    float major = larger_part(z), minor = fminf(fabsf(z.re), fabsf(z.im)), square = square_of(z);
    float lost = lost_by(square, fma(minor, minor, fma(major, major, -1.0f)));
    return {fma(lost, unit, of_real(square)) / 2, angle_of(z) * unit};
}

__device__ inline complex64 natural_logarithm(complex64 z) {
    return logarithm(z, [](float x) { return logf(x); }, 1);
}

__device__ inline complex64 logarithm_to_two(complex64 z) {
    return logarithm(z, [](float x) { return binary_logarithm(x); }, complex_math::LOG2_E);
}

__device__ inline complex64 logarithm_to_ten(complex64 z) {
    return logarithm(z, [](float x) { return decimal_logarithm(x); }, complex_math::LOG10_E);
}

__device__ inline complex64 logarithm_of_one_plus(complex64 z) {
    complex64 sum = {1 + z.re, z.im};
    float square = square_of(sum), excess = fma(z.im, z.im, fma(z.re, z.re, 2 * z.re));
    return {(logf(square) + lost_by(square, excess)) / 2, angle_of(sum)};
}

struct Hyperbola {
    float cosh, sinh;
};

__device__ inline Hyperbola hyperbola_at(float x) {
    float grown = expm1f(fabsf(x)), shrunk = __fdividef(grown, grown + 1);
    return {fma(grown, shrunk / 2, 1.0f), copysignf((grown + shrunk) / 2, x)};
}

// sinh or cosh.
__device__ inline complex64 hyperbolic(complex64 z, Twin twin) {
    Hyperbola at = hyperbola_at(z.re);
    complex64 phase = cis(z.im);
    return {(twin == Twin::SINE ? at.sinh : at.cosh) * phase.re, (twin == Twin::SINE ? at.cosh : at.sinh) * phase.im};
}

__device__ inline complex64 hyperbolic_tangent(complex64 z) {
    float sinh = hyperbola_at(z.re).sinh, cosh = root_of_ordinary(fma(sinh, sinh, 1.0f));
    complex64 phase = cis(z.im);
    float divisor = fma(sinh, sinh, phase.re * phase.re);
    return {sinh * cosh / divisor, phase.re * phase.im / divisor};
}

// asin or acos.
__device__ inline complex64 arc(complex64 z, Twin twin) {
    complex64 below = root({1 - z.re, -z.im}), above = root({1 + z.re, z.im});
    float height = asinhf(fma(below.re, above.im, -below.im * above.re));
    return twin == Twin::SINE ? complex64{angle_of({fma(below.re, above.re, -below.im * above.im), z.re}), height}
                              : complex64{2 * angle_of({above.re, below.re}), -height};
}

__device__ inline complex64 area_cosine(complex64 z) {
    complex64 turned = arc(z, Twin::COSINE);
    return {fabsf(turned.im), copysignf(turned.re, z.im)};
}

__device__ inline complex64 area_tangent(complex64 z) {
    float x = fabsf(z.re), size = log1pf(__fdividef(4 * x, square_of({1 - x, z.im}))) / 4;
    return {copysignf(size, z.re), angle_of({fma(-z.im, z.im, fma(-x, x, 1.0f)), 2 * z.im}) / 2};
}

}  // namespace complex_singles
