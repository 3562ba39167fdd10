// The operators of Operator.java, with NumPy's results at zeros, infinities and NaNs.
// The host widens bool and float16 first, and gives all the arguments of an operator one type.
#pragma once

#include "numbers.cuh"

namespace complex_math {

constexpr double LN_2 = 0.693147180559945309417;
constexpr double LOG10_E = 0.434294481903251827651;

__device__ inline complex128 root(complex128 z) {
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
    double major = sqrt((fabs(scaled.re) + hypot(scaled.re, scaled.im)) / 2) / scale;
    double minor = z.im / (2 * major);
    return z.re < 0 ? complex128{fabs(minor), copysign(major, z.im)} : complex128{major, minor};
}

__device__ inline complex128 exponential(complex128 z) {
    if (z.im == 0) {
        return {exp(z.re), z.im};
    }
    if (isinf(z.re) && !isfinite(z.im)) {
        return z.re < 0 ? complex128{} : complex128{z.re, z.im - z.im};
    }
    complex128 phase = {cos(z.im), sin(z.im)};
    return z.re > 700 ? phase * exp(z.re / 2) * exp(z.re / 2) : phase * exp(z.re);
}

__device__ inline complex128 logarithm(complex128 z) {
    double major = fmax(fabs(z.re), fabs(z.im));
    double minor = fmin(fabs(z.re), fabs(z.im));
    double radius = hypot(z.re, z.im);
    double size = radius > 0.7 && radius < 1.7 ? log1p((major - 1) * (major + 1) + minor * minor) / 2
                  : major > 1e300              ? log(hypot(z.re / 2, z.im / 2)) + LN_2
                                               : log(radius);
    return {size, atan2(z.im, z.re)};
}

// Small whole exponents multiply out, which keeps exact results exact.
__device__ inline complex128 power(complex128 base, complex128 exponent) {
    complex128 one = {1, 0};
    if (exponent == complex128{}) {
        return one;
    }
    if (base == complex128{}) {
        return exponent.re > 0 ? complex128{} : not_a_number<complex128>();
    }
    if (exponent.im != 0 || fabs(exponent.re) >= 100 || exponent.re != rint(exponent.re)) {
        return exponential(exponent * logarithm(base));
    }
    complex128 result = base;
    int count = static_cast<int>(fabs(exponent.re));
    for (int bit = 30 - __clz(count); bit >= 0; bit--) {
        result = count >> bit & 1 ? result * result * base : result * result;
    }
    return exponent.re < 0 ? one / result : result;
}

}  // namespace complex_math

namespace op {

#define UNARY(Name, result)              \
    struct Name {                        \
        template <class T>               \
        static __device__ auto of(T x) { \
            return result;               \
        }                                \
    };

#define BINARY(Name, result)                  \
    struct Name {                             \
        template <class T>                    \
        static __device__ auto of(T a, T b) { \
            return result;                    \
        }                                     \
    };

// Complex arguments are worked in double precision, whatever their own.
#define ANALYTIC(Name, of_real, of_complex)                \
    struct Name {                                          \
        template <class Real>                              \
        static __device__ Real of(Real x) {                \
            return of_real;                                \
        }                                                  \
        template <class Real>                              \
        static __device__ complex128 of(Complex<Real> x) { \
            complex128 z = widen(x);                       \
            return of_complex;                             \
        }                                                  \
    };

UNARY(Cast, x)
UNARY(Negative, -x)
UNARY(Conjugate, conjugate(x))
UNARY(Imaginary, imaginary_part(x))
UNARY(Angle, atan2(static_cast<double>(imaginary_part(x)), static_cast<double>(real_part(x))))
UNARY(IsFinite, is_finite(x))
UNARY(LogOnePlus, log1p(x))
BINARY(Add, a + b)
BINARY(Subtract, a - b)

BINARY(Equal, a == b)
BINARY(Greater, b < a)
BINARY(Maximum, is_nan(a) || b < a ? a : b)
BINARY(Minimum, is_nan(a) || a < b ? a : b)
BINARY(FromParts, (Complex<T>{a, b}))
ANALYTIC(Sqrt, sqrt(x), complex_math::root(z))
ANALYTIC(Exp, exp(x), complex_math::exponential(z))
ANALYTIC(Log, log(x), complex_math::logarithm(z))
ANALYTIC(Log10, log10(x), complex_math::logarithm(z) * complex_math::LOG10_E)

// The intrinsics keep a product from fusing with a sum, so an expression rounds as NumPy's separate steps do.
struct Multiply {
    static __device__ float of(float a, float b) { return __fmul_rn(a, b); }
    static __device__ double of(double a, double b) { return __dmul_rn(a, b); }
    template <class T>
    static __device__ auto of(T a, T b) {
        return a * b;
    }
};

struct Divide {
    template <class Real>
    static __device__ Real of(Real a, Real b) {
        return a / b;
    }
    template <class Real>
    static __device__ Complex<Real> of(Complex<Real> a, Complex<Real> b) {
        return b == Complex<Real>{} ? Complex<Real>{a.re / fabs(b.re), a.im / fabs(b.im)} : a / b;
    }
};

struct Abs {
    static __device__ float of(float x) { return fabsf(x); }
    static __device__ double of(double x) { return fabs(x); }
    template <class Real>
    static __device__ Real of(Complex<Real> x) {
        return hypot(x.re, x.im);
    }
    template <class Integer>
    static __device__ uint64 of(Integer x) {
        return x > 0 ? static_cast<uint64>(x) : 0 - static_cast<uint64>(x);
    }
};

struct Power {
    static __device__ float of(float a, float b) { return powf(a, b); }
    static __device__ double of(double a, double b) { return pow(a, b); }
    template <class Real>
    static __device__ complex128 of(Complex<Real> a, Complex<Real> b) {
        return complex_math::power(widen(a), widen(b));
    }
    template <class Integer>
    static __device__ uint64 of(Integer a, Integer b) {
        uint64 result = 1;
        for (uint64 base = a, rest = b; rest != 0; base *= base, rest /= 2) {
            result *= rest % 2 == 1 ? base : 1;
        }
        return result;
    }
};

struct Where {
    template <class T>
    static __device__ T of(boolean condition, T a, T b) {
        return condition.byte != 0 ? a : b;
    }
};

}  // namespace op
