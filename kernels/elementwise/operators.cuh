// The operators of Operator.java, with NumPy's results at zeros, infinities and NaNs.
// The host widens bool and float16 first, and gives all the arguments of an operator one type.
#pragma once

#include "elementwise/complex_singles.cuh"
#include "elementwise/division.cuh"
#include "elementwise/logarithms.cuh"
#include "elementwise/random.cuh"

namespace op {

// An integer as an unsigned one, whose sums and products wrap around. The compiler may assume that signed ones never
// do, and would then give a fused formula other results than its separate steps.
template <class T>
__device__ T wrapping(T x) {
    return x;
}
__device__ inline uint32 wrapping(uint16 x) { return x; }
__device__ inline uint32 wrapping(int32 x) { return x; }
__device__ inline uint64 wrapping(int64 x) { return x; }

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

// `of_complex` is spelt alike in both precisions. A complex64 is worked in its own if it `is_plain`.
#define ANALYTIC(Name, of_real, of_complex, is_plain)                        \
    struct Name {                                                            \
        template <class Real>                                                \
        static __device__ Real of(Real x) {                                  \
            return of_real;                                                  \
        }                                                                    \
        static __device__ complex128 of(complex128 z) {                      \
            using namespace complex_math;                                    \
            return of_complex;                                               \
        }                                                                    \
        static __device__ complex64 of(complex64 z) {                        \
            using namespace complex_singles;                                 \
            return is_plain ? of_complex : convert<complex64>(of(widen(z))); \
        }                                                                    \
    };

// Real arguments are worked in another way than integers.
#define ORDERED(Name, of_reals, of_integers)                                 \
    struct Name {                                                            \
        static __device__ float of(float a, float b) { return of_reals; }    \
        static __device__ double of(double a, double b) { return of_reals; } \
        template <class Integer>                                             \
        static __device__ Integer of(Integer a, Integer b) {                 \
            return of_integers;                                              \
        }                                                                    \
    };

// A negative count is past the width too.
template <class Integer>
__device__ bool is_within_width(Integer count) {
    return static_cast<uint64>(count) < 8 * sizeof(Integer);
}

UNARY(Cast, x)
UNARY(Negative, -wrapping(x))
UNARY(Conjugate, conjugate(x))
UNARY(Imaginary, imaginary_part(x))

UNARY(IsFinite, is_finite(x))
UNARY(Exponent, exponent_of(x))
UNARY(Floor, floor(x))
UNARY(Ceil, ceil(x))
UNARY(Round, rint(x))
UNARY(Erf, erf(x))
UNARY(Erfc, erfc(x))
UNARY(SingleNormal, deviate::normal<float>(x))
UNARY(DoubleNormal, deviate::normal<double>(x))
BINARY(Add, wrapping(a) + wrapping(b))
BINARY(Subtract, wrapping(a) - wrapping(b))
ORDERED(FloorDivide, floored_quotient(a, b), floored(a, b).quotient)
ORDERED(Remainder, floored_remainder(a, b), floored(a, b).remainder)
BINARY(Copysign, copysign(a, b))
BINARY(NextAfter, a == b ? b : nextafter(a, b))
BINARY(And, (a & b))
BINARY(Or, a | b)
BINARY(Xor, a ^ b)
BINARY(ShiftLeft, is_within_width(b) ? static_cast<uint64>(a) << b : 0)
BINARY(ShiftRight, is_within_width(b) ? a >> b : a >> (8 * sizeof(T) - 1) >> 1)
BINARY(Equal, a == b)
BINARY(NotEqual, !(a == b))
BINARY(Greater, b < a)
BINARY(GreaterEqual, b < a || a == b)
BINARY(Maximum, is_nan(a) || b < a ? a : b)
BINARY(Minimum, is_nan(a) || a < b ? a : b)
BINARY(FromParts, (Complex<T>{a, b}))
ANALYTIC(Sqrt, sqrt(x), root(z), is_ordinary(z))
ANALYTIC(Exp, exp(x), exponential(z), is_modest(z))
ANALYTIC(Expm1, expm1(x), exponential_minus_one(z), is_modest(z))
ANALYTIC(Log, log(x), natural_logarithm(z), is_ordinary(z))
ANALYTIC(Log1p, log1p(x), logarithm_of_one_plus(z), is_clear_of_minus_one(z))
ANALYTIC(Log2, binary_logarithm(x), logarithm_to_two(z), is_ordinary(z))
ANALYTIC(Log10, decimal_logarithm(x), logarithm_to_ten(z), is_ordinary(z))
ANALYTIC(Sin, sin(x), swapped(hyperbolic(swapped(z), Twin::SINE)), is_modest(swapped(z)))
ANALYTIC(Cos, cos(x), hyperbolic(decltype(z){-z.im, z.re}, Twin::COSINE), is_modest(swapped(z)))
ANALYTIC(Tan, tan(x), swapped(hyperbolic_tangent(swapped(z))), is_sloping(swapped(z)))
ANALYTIC(Asin, asin(x), arc(z, Twin::SINE), is_clear_of_ones(z))
ANALYTIC(Acos, acos(x), arc(z, Twin::COSINE), is_clear_of_ones(z))
ANALYTIC(Atan, atan(x), swapped(area_tangent(swapped(z))), is_clear_of_ones(swapped(z)))
ANALYTIC(Sinh, sinh(x), hyperbolic(z, Twin::SINE), is_modest(z))
ANALYTIC(Cosh, cosh(x), hyperbolic(z, Twin::COSINE), is_modest(z))
ANALYTIC(Tanh, tanh(x), hyperbolic_tangent(z), is_sloping(z))
ANALYTIC(Asinh, asinh(x), swapped(arc(swapped(z), Twin::SINE)), is_clear_of_ones(swapped(z)))
ANALYTIC(Acosh, acosh(x), area_cosine(z), is_clear_of_ones(z))
ANALYTIC(Atanh, atanh(x), area_tangent(z), is_clear_of_ones(z))

struct Angle {
    template <class T>
    static __device__ auto of(T x) {
        if constexpr (IS_SINGLE<T>) {
            return complex_singles::angle_of(convert<complex64>(x));
        } else {
            return complex_math::angle_of(convert<complex128>(x));
        }
    }
};

struct Sign {
    template <class T>
    static __device__ T of(T x) {
        return x > 0 ? T(1) : x == 0 ? T(0) : is_nan(x) ? x : T(-1);
    }
    template <class Real>
    static __device__ Complex<Real> of(Complex<Real> x) {
        return complex_math::direction(x);
    }
};

struct Multiply {
    template <class T>
    static __device__ auto of(T a, T b) {
        return wrapping(a) * wrapping(b);
    }
    template <class Real>
    static __device__ Complex<Real> of(Complex<Real> a, Complex<Real> b) {
        return complex_math::product(a, b);
    }
};

struct Ldexp {
    template <class T>
    static __device__ T of(T x, int power) {
        return shifted(x, power);
    }
};

struct Divide {
    template <class Real>
    static __device__ Real of(Real a, Real b) {
        return a / b;
    }
    template <class Real>
    static __device__ Complex<Real> of(Complex<Real> a, Complex<Real> b) {
        return complex_math::quotient(a, b);
    }
};

struct Abs {
    static __device__ float of(float x) { return fabsf(x); }
    static __device__ double of(double x) { return fabs(x); }
    template <class Real>
    static __device__ Real of(Complex<Real> x) {
        return complex_math::modulus(x);
    }
    template <class Integer>
    static __device__ uint64 of(Integer x) {
        return x > 0 ? static_cast<uint64>(x) : 0 - static_cast<uint64>(x);
    }
};

struct Power {
    static __device__ float of(float a, float b) { return real_power(a, b); }
    static __device__ double of(double a, double b) { return real_power(a, b); }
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

struct Philox {
    static __device__ uint64 of(uint64 key, uint64 stream, uint64 position) {
        return philox::bits(key, stream, position);
    }
};

struct RandomBelow {
    static __device__ uint64 of(uint64 bits, uint64 position, uint64 span) {
        return philox::below(bits, position, span);
    }
};

struct Where {
    template <class T>
    static __device__ T of(boolean condition, T a, T b) {
        return condition.byte != 0 ? a : b;
    }
};

}  // namespace op
