// The ways to fold elements into one: the device's half of Reducer.java.
//
// Each has a State, with an identity and an associative join; `lift` makes a state of one element and its position, and
// `finish` makes the result. `widened` takes a state of the same reducer in a type that may be narrower.
#pragma once

#include "elementwise/operators.cuh"

namespace reducer {

template <class T>
struct Plain {
    using Element = T;
    using State = T;
    static __device__ T lift(T x, int64) { return x; }
    static __device__ T widened(T state) { return state; }
    static __device__ T finish(T state) { return state; }
};

template <class T>
struct Sum : Plain<T> {
    static __device__ T identity() { return {}; }
    static __device__ T join(T a, T b) { return a + b; }
};

template <class T>
struct Running {
    T mantissa;
    int64 exponent;
};

// Keeps the exponent apart. Otherwise one part could overflow while another is zero, and their product be NaN.
template <class T>
struct Product {
    using Element = T;

    using State = Running<T>;

    static __device__ __noinline__ State normalised_slowly(T x, int64 exponent) {
        int excess = larger_part(x) != 0 && is_finite(x) ? ilogb(larger_part(x)) : 0;
        return {shifted(x, -excess), exponent + excess};
    }

    // With the larger part from 1 to 2, unless it is zero or not finite.
    static __device__ State normalised(T x, int64 exponent) {
        int excess = (__double2hiint(sizeof(T) == sizeof(double) ? real_part(x) : larger_part(x)) >> 20 & 0x7ff) - 1023;
        return abs(excess) < 1023 ? State{x * power_of_two(-excess), exponent + excess}
                                  : normalised_slowly(x, exponent);
    }

    static __device__ double power_of_two(int exponent) { return __hiloint2double((1023 + exponent) << 20, 0); }

    static __device__ State identity() { return {convert<T>(1), 0}; }
    static __device__ State lift(T x, int64) { return normalised(x, 0); }

    static __device__ State join(State a, State b) {
        return normalised(a.mantissa * b.mantissa, a.exponent + b.exponent);
    }
    static __device__ State widened(State state) { return state; }

    static __device__ __noinline__ T finish_slowly(State state) {
        return shifted(state.mantissa, static_cast<int>(max(-4096LL, min(state.exponent, 4096LL))));
    }

    static __device__ T finish(State state) {
        return state.exponent > -1023 && state.exponent < 1023
                   ? state.mantissa * power_of_two(static_cast<int>(state.exponent))
                   : finish_slowly(state);
    }
};

// Signed integers come as unsigned ones, whose products wrap around to the same bits.
template <>
struct Product<uint64> : Plain<uint64> {
    static __device__ uint64 identity() { return 1; }
    static __device__ uint64 join(uint64 a, uint64 b) { return a * b; }
};

// The same as `join`, for up to 256 states that `lift` or `join` has made. So few cannot take a mantissa out of range.
template <class Reducer, class State>
__device__ State join_few(State a, State b) {
    return Reducer::join(a, b);
}

template <class Reducer, class T>
__device__ Running<T> join_few(Running<T> a, Running<T> b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
}

template <class T>
constexpr bool IS_INTEGER = static_cast<RealOf<T>>(0.5) == 0;

// The value that every other beats or equals.
template <class T, bool LARGEST>
__device__ T worst() {
    if constexpr (IS_INTEGER<T>) {
        T least = IS_SIGNED<T> ? static_cast<T>(1ULL << (8 * sizeof(T) - 1)) : 0;
        return LARGEST ? least : ~least;
    } else {
        double bound = LARGEST ? -infinity() : infinity();
        return convert<T>(complex128{bound, bound});
    }
}

template <class T>
struct Max : Plain<T> {
    static __device__ T identity() { return worst<T, true>(); }
    static __device__ T join(T a, T b) { return op::Maximum::of(a, b); }
};

template <class T>
struct Min : Plain<T> {
    static __device__ T identity() { return worst<T, false>(); }
    static __device__ T join(T a, T b) { return op::Minimum::of(a, b); }
};

// NaN beats every number, and a tie goes to the earlier position.
template <class T, bool LARGEST>
struct PositionOfBest {
    using Element = T;

    struct State {
        T value;
        int64 position;
    };

    static __device__ bool beats(T a, T b) { return !is_nan(b) && (is_nan(a) || (LARGEST ? b < a : a < b)); }

    static __device__ State identity() { return {worst<T, LARGEST>(), INT64_LARGEST}; }
    static __device__ State lift(T x, int64 position) { return {x, position}; }
    static __device__ State join(State a, State b) {
        return beats(b.value, a.value) || (b.position < a.position && !beats(a.value, b.value)) ? b : a;
    }
    template <class Narrow>
    static __device__ State widened(Narrow state) {
        return {state.value, state.position};
    }

    static __device__ int64 finish(State state) { return state.position; }
};

template <class T>
using Argmax = PositionOfBest<T, true>;

template <class T>
using Argmin = PositionOfBest<T, false>;

}  // namespace reducer
