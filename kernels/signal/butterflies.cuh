// The Fourier transform of a few points in one thread's registers, and the arithmetic between such butterflies.
// Transforms.java puts them together. The compiler fuses no product with a sum here; see formula.cuh.
#pragma once

#include "common/numbers.cuh"

template <int NUMBER>
struct Known {
    static constexpr int VALUE = NUMBER;
};

// Calls `visit(Known<k>{})` for each k from FIRST up to END.
template <int END, int FIRST = 0, class Visit>
__device__ __forceinline__ void each_known(Visit visit) {
    if constexpr (FIRST < END) {
        visit(Known<FIRST>{});
        each_known<END, FIRST + 1>(visit);
    }
}

// The cosine of k / n turns, from Taylor's series on an eighth of a turn.
__host__ __device__ constexpr double cosine_of_turns(int k, int n) {
    k = k % n > n / 2 ? n - k % n : k % n;
    if (4 * k > n) {
        return -cosine_of_turns(n - 2 * k, 2 * n);
    }
    bool is_sine = 8 * k > n;
    double angle = 1.57079632679489661923 * (is_sine ? n - 4 * k : 4 * k) / n, sum = 1;
    for (int power = is_sine ? 23 : 22; power > 1; power -= 2) {
        sum = 1 - angle * angle / (power * (power - 1)) * sum;
    }
    return is_sine ? angle * sum : sum;
}

template <class Real, int K, int N>
constexpr Real COSINE = static_cast<Real>(cosine_of_turns(K, N));

template <class Real, int K, int N>
constexpr Real SINE = static_cast<Real>(cosine_of_turns(4 * K + 3 * N, 4 * N));

template <class Real>
__device__ Complex<Real> times(Complex<Real> a, Complex<Real> b) {
    return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

template <class Real>
__device__ Complex<Real> plus_multiple(Complex<Real> c, Complex<Real> a, Real b) {
    return {fma(a.re, b, c.re), fma(a.im, b, c.im)};
}

// A transform between two of these is the inverse one.
template <class Real>
__device__ Complex<Real> with_parts_exchanged(Complex<Real> x) {
    return {x.im, x.re};
}

// x times e^(-2 pi i K / N).
template <int K, int N, class Real>
__device__ Complex<Real> turned(Complex<Real> x) {
    if constexpr (K % N == 0) {
        return x;
    } else if constexpr (4 * K % N == 0) {
        return turned<4 * K / N - 1, 4>(Complex<Real>{x.im, -x.re});
    } else {
        return times(x, {COSINE<Real, K, N>, -SINE<Real, K, N>});
    }
}

// What turns the bins of a real row into those of its pairs, taken as complex numbers, and back. `own` is bin k of one
// side, and `opposite` the one that lies as far before the middle of the real row's.
template <class Real>
__device__ Complex<Real> untangled(Complex<Real> own, Complex<Real> opposite, Real weight, Complex<Real> twiddle) {
    return plus_product((own + conjugate(opposite)) * weight, own - conjugate(opposite), twiddle);
}

// The factor by which a butterfly is split, or N for a prime. It shares no prime with the rest, where that can be.
__host__ __device__ constexpr int factor_of(int n) {
    int prime = 2, power = 1;
    while (n % prime != 0) {
        prime++;
    }
    while (n % (power * prime) == 0) {
        power *= prime;
    }
    return power < n ? power : n % 16 == 0 ? 4 : prime;
}

template <class Real, int N>
struct Points {
    using T = Complex<Real>;

    T of[N];

    __device__ __forceinline__ Points transformed() const {
        if constexpr (N == 2) {
            return {{of[0] + of[1], of[0] - of[1]}};
        } else if constexpr (factor_of(N) == N) {
            return of_prime();
        } else {
            return of_product<factor_of(N), N / factor_of(N)>();
        }
    }

    // Points that lie opposite each other share their cosines, and so do such bins.
    __device__ __forceinline__ Points of_prime() const {
        Points bins;
        bins.of[0] = of[0];
        each_known<N / 2 + 1, 1>([&](auto bin) {
            constexpr int K = decltype(bin)::VALUE;
            T even = of[0], odd = (of[1] - of[N - 1]) * SINE<Real, K, N>;
            each_known<N / 2 + 1, 1>([&](auto point) {
                constexpr int J = decltype(point)::VALUE;
                even = plus_multiple(even, of[J] + of[N - J], COSINE<Real, J * K, N>);
                odd = J > 1 ? plus_multiple(odd, of[J] - of[N - J], SINE<Real, J * K, N>) : odd;
            });
            bins.of[0] = bins.of[0] + (of[K] + of[N - K]);
            bins.of[K] = even + turned<1, 4>(odd);
            bins.of[N - K] = even - turned<1, 4>(odd);
        });
        return bins;
    }

    // Transforms of A points, and then of B. Good's order of the points needs no twiddles between, but only serves
    // factors that share no prime.
    template <int A, int B>
    __device__ __forceinline__ Points of_product() const {
        constexpr bool IS_GOOD = B % factor_of(A) != 0;
        Points<Real, B> rows[A];
        each_known<B>([&](auto column) {
            constexpr int J = decltype(column)::VALUE;
            Points<Real, A> points;
#pragma unroll
            for (int i = 0; i < A; i++) {
                points.of[i] = of[(B * i + (IS_GOOD ? A : 1) * J) % N];
            }
            points = points.transformed();
            each_known<A>([&](auto row) {
                constexpr int I = decltype(row)::VALUE;
                rows[I].of[J] = turned<(IS_GOOD ? 0 : I * J), N>(points.of[I]);
            });
        });
#pragma unroll
        for (int i = 0; i < A; i++) {
            rows[i] = rows[i].transformed();
        }
        Points bins;
#pragma unroll
        for (int k = 0; k < N; k++) {
            bins.of[k] = rows[k % A].of[IS_GOOD ? k % B : k / A];
        }
        return bins;
    }
};
