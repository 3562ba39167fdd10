// The element types, and the arithmetic and conversions that kernels share.
// NVRTC comes without headers, so float16 and complex numbers are defined here.
#pragma once

// Named as the dtypes are, which lets the host spell a template argument with a dtype's label.
using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;

// A client's bool may be any byte, which a C++ bool may not.
struct boolean {
    uint8 byte;
};

struct float16 {
    uint16 bits;
};

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
    Real re, im;
};
using complex64 = Complex<float>;
using complex128 = Complex<double>;

template <class Real>
__device__ Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
    return {a.re + b.re, a.im + b.im};
}

template <class Real>
__device__ Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
    return {a.re - b.re, a.im - b.im};
}

template <class Real>
__device__ Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class Real>
__device__ Complex<Real> operator*(Complex<Real> a, Real b) {
    return {a.re * b, a.im * b};
}

template <class Real>
__device__ Complex<Real> operator-(Complex<Real> a) {
    return {-a.re, -a.im};
}

template <class Real>
__device__ bool operator==(Complex<Real> a, Complex<Real> b) {
    return a.re == b.re && a.im == b.im;
}

// NumPy's order: by real part, then by imaginary part, and false with a NaN anywhere.
template <class Real>
__device__ bool operator<(Complex<Real> a, Complex<Real> b) {
    return a.re == b.re ? a.im < b.im : a.re < b.re && !isnan(a.im) && !isnan(b.im);
}

// Smith's method, which never squares the divisor and so does not overflow on the way.
template <class Real>
__device__ Complex<Real> operator/(Complex<Real> a, Complex<Real> b) {
    if (fabs(b.re) < fabs(b.im)) {
        a = {a.im, -a.re};
        b = {b.im, -b.re};
    }
    // The compiler often knows that a divisor is real.
    Real ratio = b.im == 0 ? b.im * copysign(Real(1), b.re) : b.im / b.re;
    Real divisor = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

template <class T>
__device__ T real_part(T x) {
    return x;
}

__device__ inline int real_part(bool x) { return x; }

__device__ inline int real_part(boolean x) { return x.byte != 0; }

// The conversions from and to float16 drop the sign of a NaN, which signbit and copysign must see.
__device__ inline float real_part(float16 x) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(x.bits));
    return copysignf(value, __int_as_float(static_cast<uint32>(x.bits) << 16));
}

template <class Real>
__device__ Real real_part(Complex<Real> x) {
    return x.re;
}

template <class T>
__device__ float imaginary_part(T) {
    return 0;
}

template <class Real>
__device__ Real imaginary_part(Complex<Real> x) {
    return x.im;
}

// Through 64 bits, so that a number past a narrow integer's range wraps around as it does on a CPU.
template <class Integer, class Re, class Im>
__device__ void assign(Integer& target, Re re, Im) {
    target = static_cast<Integer>(static_cast<int64>(re));
}

// With a branch, the compiler would not see that two conversions of one constant are equal.
template <class Re, class Im>
__device__ void assign(uint64& target, Re re, Im) {
    uint64 if_positive = static_cast<uint64>(re), otherwise = static_cast<int64>(re);
    target = re > 0 ? if_positive : otherwise;
}

template <class Re, class Im>
__device__ void assign(float& target, Re re, Im) {
    target = static_cast<float>(re);
}

template <class Re, class Im>
__device__ void assign(double& target, Re re, Im) {
    target = static_cast<double>(re);
}

template <class Re, class Im>
__device__ void assign(boolean& target, Re re, Im im) {
    target.byte = re != 0 || im != 0;
}

template <class Re, class Im>
__device__ void assign(float16& target, Re re, Im) {
    double value = static_cast<double>(re);
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(target.bits) : "d"(value));
    target.bits = (target.bits & 0x7fff) | (__double2hiint(value) >> 16 & 0x8000);
}

template <class Im>
__device__ void assign(float16& target, float value, Im) {
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(target.bits) : "f"(value));
    target.bits = (target.bits & 0x7fff) | (__float_as_int(value) >> 16 & 0x8000);
}

template <class Real, class Re, class Im>
__device__ void assign(Complex<Real>& target, Re re, Im im) {
    target = {static_cast<Real>(re), static_cast<Real>(im)};
}

// NumPy's astype.
template <class Target, class Source>
__device__ Target convert(Source x) {
    Target target;
    assign(target, real_part(x), imaginary_part(x));
    return target;
}

__device__ inline double widen(double x) { return x; }

template <class Real>
__device__ complex128 widen(Complex<Real> x) {
    return {x.re, x.im};
}

// The double-precision type of the same kind as T, and the type of T's parts.
template <class T>
using Wide = decltype(widen(T{}));

template <class T>
using RealOf = decltype(real_part(T{}));

template <class T>
constexpr bool IS_SINGLE = sizeof(RealOf<T>) == sizeof(float);

template <class T>
__device__ T conjugate(T x) {
    return x;
}

template <class Real>
__device__ Complex<Real> conjugate(Complex<Real> x) {
    return {x.re, -x.im};
}

template <class Real>
__device__ Real squared_magnitude(Real x) {
    return x * x;
}

template <class Real>
__device__ Real squared_magnitude(Complex<Real> x) {
    return x.re * x.re + x.im * x.im;
}

// c + a b, in as few operations and roundings as there can be.
template <class Real>
__device__ Real plus_product(Real c, Real a, Real b) {
    return fma(a, b, c);
}

template <class Real>
__device__ Complex<Real> plus_product(Complex<Real> c, Complex<Real> a, Complex<Real> b) {
    return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
}

template <class T>
__device__ T minus_product(T c, T a, T b) {
    return plus_product(c, -a, b);
}

template <class T>
__device__ void exchange(T& a, T& b) {
    T held = a;
    a = b;
    b = held;
}

constexpr int64 INT64_LARGEST = 0x7fffffffffffffff;

__device__ inline double infinity() { return __longlong_as_double(0x7ff0000000000000); }

template <class T>
__device__ bool is_nan(T x) {
    return !(x == x);
}

template <class T>
__device__ bool is_finite(T x) {
    // Adding a float makes an integer one, and leaves a double as it is.
    return isfinite(real_part(x) + 0.0f) && isfinite(imaginary_part(x));
}

template <class T>
__device__ RealOf<T> larger_part(T x) {
    return fmax(fabs(real_part(x)), fabs(static_cast<RealOf<T>>(imaginary_part(x))));
}

// The binary exponent of the larger part.
template <class T>
__device__ int exponent_of(T x) {
    RealOf<T> size = larger_part(x);
    return !is_finite(x) ? EXPONENT_OF_NON_FINITE : size == 0 ? EXPONENT_OF_ZERO : ilogb(size);
}

// x times two to a power. For a float, one product in double precision is shorter than scalbnf.
__device__ inline double shifted(double x, int by) { return scalbn(x, by); }
__device__ inline float shifted(float x, int by) {
    return static_cast<float>(x * __hiloint2double((1023 + max(-512, min(by, 512))) << 20, 0));
}

template <class Real>
__device__ Complex<Real> shifted(Complex<Real> x, int by) {
    return {shifted(x.re, by), shifted(x.im, by)};
}

template <class T>
__device__ T not_a_number() {
    float nan = __int_as_float(0x7fc00000);
    return convert<T>(complex64{nan, nan});
}

// One of the STATUS_ numbers.
using ItemStatus = uint8;

// The place of entry j once n values are sorted, least first. Equal values keep their order.
template <class ValueAt>
__device__ int place_of(int j, int n, ValueAt value_at) {
    int place = 0;
    for (int other = 0; other < n; other++) {
        place += value_at(other) < value_at(j) || (value_at(other) == value_at(j) && other < j);
    }
    return place;
}
