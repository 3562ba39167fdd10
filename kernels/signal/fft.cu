// The scaled Fourier transform of rows of LENGTH points, a power of two, that a formula gives. With cuFFT, the
// formula and the scaling would each take a pass of their own.
//
// The method is Stockham's. Each thread holds POINTS of a row, evenly spaced, and does whole butterflies on them in
// registers. Between passes the row goes through shared memory, in an order that leaves the result sorted.
#include "elementwise/interpreter.cuh"

template <class Real>
__device__ Complex<Real> turn(Real half_turns) {
    Complex<Real> result;
    if constexpr (sizeof(Real) == sizeof(float)) {
        sincospif(half_turns, &result.im, &result.re);
    } else {
        sincospi(half_turns, &result.im, &result.re);
    }
    return result;
}

// The compiler fuses no product with a sum here; see formula.cuh.
template <class Real>
__device__ Complex<Real> times(Complex<Real> a, Complex<Real> b) {
    return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

// x times e^(-2 pi i k / 16), for k < 8.
template <class Real>
__device__ Complex<Real> sixteenths(Complex<Real> x, int k) {
    constexpr Real COSINES[] = {1, 0.92387953251128675613, 0.70710678118654752440, 0.38268343236508977173, 0};
    x = k >= 4 ? Complex<Real>{x.im, -x.re} : x;
    return k % 4 == 0 ? x : times(x, {COSINES[k % 4], -COSINES[4 - k % 4]});
}

template <int RADIX, class T>
__device__ void butterfly(T (&points)[RADIX]) {
    if constexpr (RADIX > 1) {
        T even[RADIX / 2], odd[RADIX / 2];
#pragma unroll
        for (int k = 0; k < RADIX / 2; k++) {
            even[k] = points[2 * k];
            odd[k] = points[2 * k + 1];
        }
        butterfly(even);
        butterfly(odd);
#pragma unroll
        for (int k = 0; k < RADIX / 2; k++) {
            T turned = sixteenths(odd[k], k * 16 / RADIX);
            points[k] = even[k] + turned;
            points[k + RADIX / 2] = even[k] - turned;
        }
    }
}

// Multiplies point r by the r-th power of a turn that goes `further` sixteenths back from `half_turns`. Each power of
// two is computed afresh, so errors do not build up.
template <int RADIX, class Real>
__device__ void twiddle(Complex<Real> (&points)[RADIX], Real half_turns, int further) {
    Complex<Real> powers[RADIX];
#pragma unroll
    for (int r = 1; r < RADIX; r++) {
        int rest = r & (r - 1);
        powers[r] = rest == 0 ? sixteenths(turn(half_turns * r), further * r) : times(powers[rest], powers[r - rest]);
        points[r] = times(points[r], powers[r]);
    }
}

// Spreads a thread's run of results over the banks.
__device__ inline int padded(int index) { return index + index / 16; }

// Joins transforms of DONE points into longer ones, until they are whole.
template <int LENGTH, int DONE, int POINTS, class Real>
__device__ void passes(Complex<Real> (&held)[POINTS], Complex<Real>* row, int thread) {
    constexpr int THREADS = LENGTH / POINTS;
    constexpr int RADIX = LENGTH / DONE < POINTS ? LENGTH / DONE : POINTS;
    constexpr int BUTTERFLIES = POINTS / RADIX;
    constexpr bool IS_LAST = DONE * RADIX == LENGTH;
#pragma unroll
    for (int own = 0; own < BUTTERFLIES; own++) {
        int index = thread + own * THREADS, bin = index % DONE;
        Complex<Real> points[RADIX];
#pragma unroll
        for (int r = 0; r < RADIX; r++) {
            points[r] = held[own + r * BUTTERFLIES];
        }
        if constexpr (DONE > 1) {
            // A thread has several butterflies only in the last pass. Their bins lie whole sixteenths of a turn apart,
            // so they share their sines.
            twiddle(points, thread % DONE * (Real(-2) / (DONE * RADIX)), own * 16 / POINTS);
        }
        butterfly(points);
#pragma unroll
        for (int r = 0; r < RADIX; r++) {
            (IS_LAST ? held[own + r * BUTTERFLIES] : row[padded((index - bin) * RADIX + bin + r * DONE)]) = points[r];
        }
    }
    if constexpr (!IS_LAST) {
        __syncthreads();
#pragma unroll
        for (int point = 0; point < POINTS; point++) {
            held[point] = row[padded(thread + point * THREADS)];
        }
        __syncthreads();
        passes<LENGTH, DONE * RADIX>(held, row, thread);
    }
}

// The share of one thread.
template <class T, int LENGTH, int POINTS>
struct RowShare {
    using Element = T;
    static constexpr int POINTS_EACH = POINTS, THREADS = LENGTH / POINTS, PADDED_LENGTH = LENGTH + LENGTH / 16;

    int thread = threadIdx.x % THREADS;
    int64 row = global_thread() / THREADS;

    // `next` gives its points in turn, and `exchanged` is shared memory for the block's rows. An inverse is a transform
    // between conjugations.
    template <class Next>
    __device__ void transform(T* target, int64 count, int64 inverse, double scale, T* exchanged, Next next) const {
        using Real = RealOf<T>;
        Real sign = inverse ? -1 : 1;
        T held[POINTS];
#pragma unroll
        for (int point = 0; point < POINTS; point++) {
            T x = next();
            held[point] = {x.re, x.im * sign};
        }
        passes<LENGTH, 1>(held, exchanged + threadIdx.x / THREADS * PADDED_LENGTH, thread);
        Real factor = static_cast<Real>(scale);
#pragma unroll
        for (int point = 0; point < POINTS; point++) {
            if (row < count) {
                target[row * LENGTH + thread + point * THREADS] = {held[point].re * factor,
                                                                   held[point].im * (factor * sign)};
            }
        }
    }
};

// `rows` finds each row's first element, and `along` steps through it. For FIXED and DENSE, see LoopNest::advance.
template <class Share, int BLOCK, int OPERANDS, unsigned FIXED, unsigned DENSE, class Formula>
__global__ void __launch_bounds__(BLOCK)
    fft(typename Share::Element* __restrict__ target, int64 count, int64 inverse, double scale,
        const __grid_constant__ Bindings bound, const __grid_constant__ LoopNest<OPERANDS, 1> along,
        const __grid_constant__ LoopNest<OPERANDS> rows) {
    __shared__ typename Share::Element exchanged[BLOCK / Share::THREADS * Share::PADDED_LENGTH];
    Share share;
    auto offsets = rows.locate(min(share.row, count - 1));
    along.template advance<FIXED, DENSE>(offsets, 0, share.thread);
    share.transform(target, count, inverse, scale, exchanged, [&] {
        auto x = Formula::at(bound, offsets.of);
        along.template advance<FIXED, DENSE>(offsets, 0, Share::THREADS);
        return x;
    });
}

// Stands in for any `fft`, whose Share is at `place` among Shares. No block has more than BLOCK threads, or rows of
// more than BYTES in all.
template <class Routines, class Shares, int BLOCK, int BYTES>
__global__ void __launch_bounds__(BLOCK, 2)
    interpret_fft(void* target, int64 count, int64 inverse, double scale, const __grid_constant__ Bindings bound,
                  const __grid_constant__ NestFields along_fields, const __grid_constant__ NestFields row_fields,
                  int64 place, const __grid_constant__ Script script) {
    __shared__ Slot exchanged[(BYTES + BYTES / 16) / sizeof(Slot)];
    int threads = 0, points = 0;
    Shares::with(place, [&](auto share) {
        threads = share.THREADS;
        points = share.POINTS_EACH;
    });
    AnyNest along(along_fields, script.operands), rows(row_fields, script.operands);
    auto offsets = rows.start();
    rows.move(offsets, min(global_thread() / threads, count - 1));
    along.advance(offsets, 0, threadIdx.x % threads);
    Slot held[BYTES / BLOCK / sizeof(complex64)];
#pragma unroll 1
    for (int point = 0; point < points; point++) {
        held[point] = interpret<Routines>(script, bound, offsets.of);
        along.advance(offsets, 0, threads);
    }
    Shares::with(place, [&](auto share) {
        using T = typename decltype(share)::Element;
        const Slot* next = held;
        share.transform(static_cast<T*>(target), count, inverse, scale, reinterpret_cast<T*>(exchanged),
                        [&] { return next++->get<T>(); });
    });
}
