// The ways to fold elements into one: the device's half of Reducer.java.
//
// Each has a State, with an identity and an associative join; `lift` makes a state of one element and its position, and
// `finish` makes the result. Sums and products also have `join_few`, which is quicker, for up to 256 states that `lift`
// or `join` has made.
// `widened` takes a state of the same reducer in a type that may be narrower.
#pragma once

#include "elementwise/operators.cuh"
#include "linalg/scaling.cuh"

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
    static __device__ T join_few(T a, T b) { return a + b; }
};

// Keeps the exponent apart. Otherwise one part could overflow while another is zero, and their product be NaN.
template <class T>
struct Product {
    using Element = T;

    struct State {
        T mantissa;
        int64 exponent;
    };

    // With the larger part from 1 to 4, unless it is zero or not finite. Without branches, a thread's elements overlap.
    static __device__ State normalised(T x, int64 exponent) {
        constexpr int LIFT = 54;
        bool is_tiny = magnitude(x) < MAGNITUDE_AT<T, -1022>, stays = magnitude(x) - 1 >= NON_FINITE_MAGNITUDE<T> - 1;
        x = x * (is_tiny ? power_of_two(LIFT) : 1);
        int excess = stays ? 0 : min(static_cast<int>(magnitude(x) >> EXPONENT_SHIFT<T>) - EXPONENT_BIAS<T>, 1022);
        return {x * power_of_two(-excess), exponent + (is_tiny && !stays ? excess - LIFT : excess)};
    }

    static __device__ double power_of_two(int exponent) {
        return Scale<double>::with_leading_bits((1023 + exponent) << 20);
    }

    static __device__ State identity() { return {convert<T>(1), 0}; }
    static __device__ State lift(T x, int64) { return normalised(x, 0); }
    static __device__ State join_few(State a, State b) { return {a.mantissa * b.mantissa, a.exponent + b.exponent}; }
    static __device__ State join(State a, State b) {
        return normalised(a.mantissa * b.mantissa, a.exponent + b.exponent);
    }
    static __device__ State widened(State state) { return state; }

    // Only the last product can round.
    static __device__ T finish(State state) {
        auto [mantissa, exponent] = normalised(state.mantissa, state.exponent);
        int shift = static_cast<int>(max(-2000LL, min(exponent, 2000LL)));
        return mantissa * power_of_two(shift / 2) * power_of_two(shift - shift / 2);
    }
};

// Signed integers come as unsigned ones, whose products wrap around to the same bits.
template <>
struct Product<uint64> : Plain<uint64> {
    static __device__ uint64 identity() { return 1; }
    static __device__ uint64 join(uint64 a, uint64 b) { return a * b; }
    static __device__ uint64 join_few(uint64 a, uint64 b) { return a * b; }
};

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
