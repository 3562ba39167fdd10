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

// Smith's method, which never squares the divisor and so does not overflow on the way.
template <class Real>
__device__ Complex<Real> operator/(Complex<Real> a, Complex<Real> b) {
    if (fabs(b.re) < fabs(b.im)) {
        a = {a.im, -a.re};
        b = {b.im, -b.re};
    }
    Real ratio = b.im / b.re;
    Real divisor = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

template <class T>
__device__ T real_part(T x) {
    return x;
}

__device__ inline int real_part(boolean x) { return x.byte != 0; }

__device__ inline float real_part(float16 x) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(x.bits));
    return value;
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

template <class T, class Re, class Im>
__device__ void assign(T& target, Re re, Im) {
    target = static_cast<T>(re);
}

template <class Re, class Im>
__device__ void assign(boolean& target, Re re, Im im) {
    target.byte = re != 0 || im != 0;
}

template <class Re, class Im>
__device__ void assign(float16& target, Re re, Im) {
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(target.bits) : "d"(static_cast<double>(re)));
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

template <class T>
__device__ bool is_finite(T x) {
    return isfinite(real_part(x)) && isfinite(imaginary_part(x));
}

template <class T>
__device__ T not_a_number() {
    float nan = __int_as_float(0x7fc00000);
    return convert<T>(complex64{nan, nan});
}

// The numbers of ItemStatus.java.
enum ItemStatus : int { STATUS_OK = 0, STATUS_SINGULAR = 1, STATUS_NON_FINITE = 3 };
