// The operators of Operator.java, with NumPy's results at zeros, infinities and NaNs.
// The host widens bool and float16 first, and gives all the arguments of an operator one type.
#pragma once

#include "elementwise/complex_math.cuh"
#include "elementwise/division.cuh"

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
UNARY(Negative, -wrapping(x))
UNARY(Conjugate, conjugate(x))
UNARY(Imaginary, imaginary_part(x))
UNARY(Angle, atan2(static_cast<double>(imaginary_part(x)), static_cast<double>(real_part(x))))
UNARY(IsFinite, is_finite(x))
UNARY(Exponent, exponent_of(x))
UNARY(LogOnePlus, log1p(x))
BINARY(Add, wrapping(a) + wrapping(b))
BINARY(Subtract, wrapping(a) - wrapping(b))
BINARY(FloorDivide, floored(a, b).quotient)
BINARY(Remainder, floored(a, b).remainder)

BINARY(Equal, a == b)
BINARY(NotEqual, !(a == b))
BINARY(Greater, b < a)
BINARY(GreaterEqual, b < a || a == b)
BINARY(Maximum, is_nan(a) || b < a ? a : b)
BINARY(Minimum, is_nan(a) || a < b ? a : b)
BINARY(FromParts, (Complex<T>{a, b}))
ANALYTIC(Sqrt, sqrt(x), complex_math::root(z))
ANALYTIC(Exp, exp(x), complex_math::exponential(z))
ANALYTIC(Log, log(x), complex_math::logarithm(z))
ANALYTIC(Log10, log10(x), complex_math::logarithm(z) * complex_math::LOG10_E)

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

struct Where {
    template <class T>
    static __device__ T of(boolean condition, T a, T b) {
        return condition.byte != 0 ? a : b;
    }
};

}  // namespace op
