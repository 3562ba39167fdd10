// Functions of complex numbers, which do not overflow or underflow on the way to a result that fits.
//
// The long ones are in double precision and out of line. So a kernel has one copy of each, which the other
// functions share, and it compiles sooner. complex_singles.cuh has quicker ones for ordinary complex64 numbers.
#pragma once

#include "elementwise/powers.cuh"

namespace complex_math {

constexpr double LN_2 = 0.693147180559945309417;
constexpr double LOG2_E = 1.44269504088896340736;
constexpr double LOG10_E = 0.434294481903251827651;

// The root of a number that is far from both ends of its range. For a float, this is the square root's own method
// without its branch for the others.
__device__ inline double root_of_ordinary(double x) { return sqrt(x); }

__device__ inline float root_of_ordinary(float x) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    float guess = x * inverse;
    return fma(fma(-guess, guess, x), 0.5f * inverse, guess);
}

// CUDA's hypot may round the largest number up to infinity.
template <class Real>
__device__ Real modulus(Complex<Real> z) {
    constexpr Real BOUND = IS_SINGLE<Real> ? 0x1p48 : 0x1p480, FACTOR = IS_SINGLE<Real> ? 0x1p90 : 0x1p600;
    Real square = fma(z.re, z.re, z.im * z.im);
    if (square <= BOUND * BOUND && square >= 1 / (BOUND * BOUND)) {
        return root_of_ordinary(square);
    }
    Real major = fabs(z.re), minor = fabs(z.im);
    if (major < minor) {
        exchange(major, minor);
    }
    Real down = major > 1 ? 1 / FACTOR : FACTOR, up = major > 1 ? FACTOR : 1 / FACTOR;
    Real size = sqrt(fma(major * down, major * down, (minor * down) * (minor * down))) * up;
    return isinf(major) ? major : isinf(minor) ? minor : size;
}

// Where both parts of a product fit, its terms are less than twice the largest number.
template <class Real>
__device__ Complex<Real> product(Complex<Real> a, Complex<Real> b) {
    Complex<Real> plain = a * b;
    if (isfinite(plain.re) && isfinite(plain.im)) {
        return plain;
    }
    Complex<Real> again = a * Real(0.5) * b * Real(2);
    return is_finite(again) ? again : plain;
}

// The bits of a product with b + 0 i, which cannot overflow on the way.
template <class Real>
__device__ Complex<Real> product_with_real(Complex<Real> a, Real b) {
    return {fma(a.im, -Real(0), a.re * b), fma(a.re, Real(0), a.im * b)};
}

// Between these, the sums of Smith's method neither overflow nor are subnormal.
template <class Real>
constexpr Real ROOMY_LOW = IS_SINGLE<Real> ? 0x1p-102 : 0x1p-969;

template <class Real>
constexpr Real ROOMY_HIGH = IS_SINGLE<Real> ? 0x1p126 : 0x1p1022;

// A power of two that brings a number there.
template <class Real>
__device__ Real room_for(Complex<Real> z) {
    constexpr Real LIFT = IS_SINGLE<Real> ? 0x1p48 : 0x1p106;
    return larger_part(z) > ROOMY_HIGH<Real> ? Real(0.25) : larger_part(z) < ROOMY_LOW<Real> ? LIFT : 1;
}

template <class Real>
__device__ __noinline__ Complex<Real> extreme_quotient(Complex<Real> a, Complex<Real> b) {
    if (b == Complex<Real>{}) {
        return {a.re / fabs(b.re), a.im / fabs(b.im)};
    }
    Real of_a = room_for(a), of_b = room_for(b);
    return (a * of_a) / (b * of_b) * (of_b / of_a);
}

template <class Real>
__device__ Complex<Real> quotient(Complex<Real> a, Complex<Real> b) {
    bool is_roomy = fmin(larger_part(a), larger_part(b)) >= ROOMY_LOW<Real> &&
                    fmax(larger_part(a), larger_part(b)) <= ROOMY_HIGH<Real>;
    return is_roomy ? a / b : extreme_quotient(a, b);
}

// As in NumPy, a number with one infinite part points along that axis.
template <class Real>
__device__ Complex<Real> direction(Complex<Real> z) {
    if (z == Complex<Real>{}) {
        return {};
    }
    if (!is_nan(z) && !is_finite(z) && (isfinite(z.re) || isfinite(z.im))) {
        return isinf(z.re) ? Complex<Real>{copysign(Real(1), z.re), 0} : Complex<Real>{0, copysign(Real(1), z.im)};
    }
    z = z * room_for(z);
    Real size = modulus(z);
    return {z.re / size, z.im / size};
}

__device__ __noinline__ inline double angle_of(complex128 z) { return atan2(z.im, z.re); }

// The number of modulus 1 that has this angle.
__device__ __noinline__ inline complex128 cis(double angle) {
    complex128 z;
    sincos(angle, &z.im, &z.re);
    return z;
}

__device__ __noinline__ inline complex128 root(complex128 z) {
    if (isinf(z.im)) {
        return {infinity(), z.im};
    }
    if (z.re == 0 && z.im == 0) {
        return {0, z.im};
    }
    // Scaled by an even power of two, so that the sum below neither overflows nor loses digits.
    double largest = fmax(fabs(z.re), fabs(z.im));
    double scale = largest > 1e300 ? 0.5 : largest < 1e-300 ? 0x1p54 : 1;
    complex128 scaled = z * (scale * scale);
    double major = sqrt((fabs(scaled.re) + modulus(scaled)) / 2) / scale;
    double minor = z.im / (2 * major);
    return z.re < 0 ? complex128{fabs(minor), copysign(major, z.im)} : complex128{major, minor};
}

// Its exponential fits float64.
constexpr double EXPONENTIAL_STEP = 700, EXPONENTIAL_OF_STEP = 1.0142320547350045e304;

// The exponential times a positive factor.
__device__ __noinline__ inline complex128 exponential(complex128 z, double factor = 1) {
    if (isinf(z.re) && !isfinite(z.im)) {
        return z.re < 0 ? complex128{} : complex128{z.re, z.im - z.im};
    }
    complex128 phase = cis(z.im);
    // In steps, since a small sine or cosine may bring a large exponential back into range.
#pragma unroll 1
    for (int steps = 0; steps < 2 && z.re > EXPONENTIAL_STEP; steps++) {
        phase = phase * EXPONENTIAL_OF_STEP;
        z.re -= EXPONENTIAL_STEP;
    }
    phase = phase * (exp(z.re) * factor);
    return {phase.re, z.im == 0 ? z.im : phase.im};
}

__device__ __noinline__ inline complex128 exponential_minus_one(complex128 z) {
    if (!(fabs(z.re) < 1)) {
        return exponential(z) - complex128{1, 0};
    }
    complex128 phase = cis(z.im);
    double grown = expm1(z.re), half_sine = cis(z.im / 2).im;
    // Adding 0 clears the sign of a zero, as the standard asks.
    return {grown * phase.re - 2 * half_sine * half_sine + 0.0, (grown + 1) * phase.im};
}

// The logarithm of the modulus whose square is 1 + excess.
__device__ __noinline__ inline double log_of_modulus(double excess) { return log1p(excess) / 2; }

__device__ __noinline__ inline complex128 logarithm(complex128 z) {
    double major = fmax(fabs(z.re), fabs(z.im));
    double minor = fmin(fabs(z.re), fabs(z.im));
    int shift = major > 1e300 ? -1 : major < 1e-300 ? 54 : 0;
    double radius = modulus(z * (shift < 0 ? 0.5 : shift > 0 ? 0x1p54 : 1));
    double size = radius > 0.7 && radius < 1.7 ? log_of_modulus((major - 1) * (major + 1) + minor * minor)
                                               : log(radius) - shift * LN_2;
    return {size, angle_of(z)};
}

__device__ inline complex128 natural_logarithm(complex128 z) { return logarithm(z); }
__device__ inline complex128 logarithm_to_two(complex128 z) { return logarithm(z) * LOG2_E; }
__device__ inline complex128 logarithm_to_ten(complex128 z) { return logarithm(z) * LOG10_E; }

__device__ __noinline__ inline complex128 logarithm_of_one_plus(complex128 z) {
    complex128 sum = {1 + z.re, z.im};
    if (!(fabs(z.re) < 0.5 && fabs(z.im) < 0.5)) {
        return logarithm(sum);
    }
    return {log_of_modulus(z.re * (2 + z.re) + z.im * z.im), angle_of(sum)};
}

// A number and a power of two. The product of two such numbers fits, however large the powers are.
struct Extended {
    static constexpr int MAX_EXPONENT = 500, MAX_SHIFT = 1 << 20;

    complex128 number;
    int shift;

    static __device__ Extended of(complex128 z, int shift) {
        int exponent = exponent_of(z);
        int excess = abs(exponent) <= MAX_EXPONENT || !is_finite(z) || exponent == EXPONENT_OF_ZERO ? 0 : exponent;
        return {shifted(z, -excess), max(-MAX_SHIFT, min(shift + excess, MAX_SHIFT))};
    }

    __device__ Extended operator*(Extended other) const { return of(number * other.number, shift + other.shift); }
};

// Whole exponents multiply out, which keeps exact results exact.
__device__ __noinline__ inline complex128 power(complex128 base, complex128 exponent) {
    complex128 one = {1, 0};
    if (exponent == complex128{} || exponent == one) {
        return exponent == one ? base : one;
    }
    if (base == complex128{}) {
        return exponent.re > 0 ? complex128{} : not_a_number<complex128>();
    }
    if (exponent.im != 0 || !is_whole(exponent.re, 0x1p53)) {
        return exponential(exponent * logarithm(base));
    }
    Extended result = multiplied_out(Extended::of(base, 0), exponent.re);
    return exponent.re < 0 ? shifted(one / result.number, -result.shift) : shifted(result.number, result.shift);
}

}  // namespace complex_math
